((method_invocation object: (identifier) name: (identifier) @method) @mistake
  (#eq? @method "nextLine")
  (#not-parent? @mistake "expression_statement")
  (#reads-leftover-line? @mistake))
