((expression_statement (comparison_operator . [(identifier) (subscript) (attribute)] "==") @mistake)
  (#not-inside? @mistake "try_statement" "with_statement"))
