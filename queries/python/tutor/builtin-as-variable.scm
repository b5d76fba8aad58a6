([(for_statement right: (identifier) @name @mistake)
  (for_in_clause right: (identifier) @name @mistake)
  (comparison_operator ["in" "not in"] . (identifier) @name @mistake)]
  (#any-of? @name "list" "tuple" "str" "dict" "set" "input" "range")
  (#builtin? @name))

((call function: (identifier) @outer (argument_list . (identifier) @name @mistake .))
  (#any-of? @outer "len" "enumerate" "sorted" "max" "min" "sum")
  (#any-of? @name "list" "tuple" "str" "dict" "set" "input" "range")
  (#builtin? @name))
