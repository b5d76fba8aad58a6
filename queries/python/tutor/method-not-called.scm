((attribute object: (identifier) @owner attribute: (identifier) @name) @mistake
  (#any-of? @name "sort" "reverse" "pop" "clear" "close" "lower" "upper" "strip" "copy")
  (#parent? @mistake "expression_statement" "for_statement")
  (#not-inside? @mistake "try_statement" "with_statement"))

((attribute object: (_) @owner attribute: (identifier) @name) @mistake
  (#any-of? @name "lower" "upper" "strip" "split" "isdigit" "isalpha" "isupper" "islower" "keys" "values" "items")
  (#parent? @mistake "comparison_operator" "if_statement" "while_statement" "for_statement" "not_operator")
  (#type? @owner "str" "dict"))

([(assignment left: (identifier) @target right: (attribute object: (identifier) @owner attribute: (identifier) @name) @mistake)
  (return_statement (attribute object: (identifier) @owner attribute: (identifier) @name) @mistake @target)]
  (#any-of? @name "sort" "reverse" "copy" "lower" "upper" "strip" "split")
  (#not-match? @target "^_?\\w*(?:sort|reverse|copy|lower|upper|strip|split)$")
  (#type? @owner "list" "str" "sequence"))
