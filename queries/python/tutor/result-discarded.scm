((expression_statement (call function: (attribute attribute: (identifier) @name)) @mistake)
  (#any-of? @name "upper" "strip" "title" "capitalize")
  (#match? @mistake "\\(\\)$")
  (#not-inside? @mistake "try_statement" "with_statement"))

((expression_statement (call function: (attribute object: (_) @text attribute: (identifier) @name)) @mistake)
  (#any-of? @name "lower" "replace" "split" "join")
  (#type? @text "str")
  (#not-inside? @mistake "try_statement" "with_statement"))

; A Tk widget has a `lower` too.
((expression_statement (call function: (attribute object: (identifier) @text attribute: (identifier) @name)) @mistake)
  (#eq? @name "lower")
  (#parameter? @text)
  (#not-inside? @mistake "try_statement" "with_statement"))

((expression_statement (call function: (identifier) @name) @mistake)
  (#any-of? @name "sorted" "reversed" "abs" "round")
  (#builtin? @name)
  (#not-inside? @mistake "try_statement" "with_statement"))

((expression_statement (binary_operator left: (identifier) ["+" "-" "*"]) @mistake)
  (#not-inside? @mistake "try_statement" "with_statement"))
