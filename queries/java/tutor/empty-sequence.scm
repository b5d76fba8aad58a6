((array_access array: (identifier) @sequence index: (_) @index) @mistake
  (#eq? @index "0")
  (#may-be-empty? @sequence))

((method_invocation object: (identifier) @sequence name: (identifier) @method (argument_list . (_) @index .)) @mistake
  (#any-of? @method "charAt" "get")
  (#eq? @index "0")
  (#may-be-empty? @sequence))

((array_access array: (identifier) @sequence index: (_) @index) @mistake (#last-position? @index) (#may-be-empty? @sequence))

((method_invocation object: (identifier) @sequence name: (identifier) @method (argument_list . (_) @index .)) @mistake
  (#any-of? @method "charAt" "get")
  (#last-position? @index)
  (#may-be-empty? @sequence))
