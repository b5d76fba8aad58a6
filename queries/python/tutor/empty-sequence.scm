((subscript value: (identifier) @sequence subscript: (_) @index) @mistake (#may-be-empty? @sequence))

((call function: (identifier) @taker (argument_list . (identifier) @sequence .)) @mistake
  (#any-of? @taker "max" "min")
  (#may-be-empty? @sequence))
