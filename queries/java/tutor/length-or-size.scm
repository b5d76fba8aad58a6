((field_access object: (_) @sequence field: (identifier) @member) @mistake
  (#eq? @member "length")
  (#type? @sequence "String" "List" "ArrayList"))

((method_invocation object: (_) @sequence name: (identifier) @member) @mistake
  (#eq? @member "length")
  (#type? @sequence "[]" "List" "ArrayList"))

((method_invocation object: (_) @sequence name: (identifier) @member) @mistake
  (#eq? @member "size")
  (#type? @sequence "[]" "String"))

((field_access object: (_) @sequence field: (identifier) @member) @mistake
  (#eq? @member "size")
  (#type? @sequence "[]" "String"))
