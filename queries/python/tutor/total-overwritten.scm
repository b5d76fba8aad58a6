((assignment left: (identifier) @name) @mistake (#overwrites-a-total? @mistake))

((assignment left: (identifier) @name right: (unary_operator "+")) @mistake
  (#set! variant "swapped")
  (#match? @mistake "^\\w+ *=\\+ ")
  (#inside? @mistake "for_statement" "while_statement"))
