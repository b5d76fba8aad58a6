((enhanced_for_statement value: (identifier) @sequence) @mistake
  (#changes-what-it-walks? @mistake)
  (#fails-fast? @sequence))

((enhanced_for_statement value: (method_invocation object: (identifier) @sequence name: (identifier) @view)) @mistake
  (#any-of? @view "keySet" "values" "entrySet")
  (#changes-what-it-walks? @mistake)
  (#fails-fast? @sequence))
