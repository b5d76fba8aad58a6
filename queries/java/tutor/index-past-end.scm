((array_access array: (_) @sequence index: (_) @index) @mistake (#past-end? @index))

((method_invocation object: (_) @sequence name: (identifier) @method (argument_list . (_) @index .)) @mistake
  (#any-of? @method "charAt" "get")
  (#past-end? @index))
