([(if_statement condition: (parenthesized_expression (assignment_expression "=" right: (_) @value) @mistake))
  (while_statement condition: (parenthesized_expression (assignment_expression "=" right: (_) @value) @mistake))]
  (#is-plain-value? @value))
