((call function: (attribute object: (_) @sequence attribute: (identifier) @name)) @mistake
  (#any-of? @name "sort" "reverse" "append" "extend" "insert" "remove")
  (#parent? @mistake "assignment" "subscript" "for_statement" "binary_operator" "argument_list" "attribute"
    "return_statement" "augmented_assignment")
  (#may-be-list? @sequence))
