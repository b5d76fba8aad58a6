((subscript value: (identifier) @sequence subscript: (identifier) @index) @mistake
  (#element-of-sequence? @index))

((subscript value: (identifier) @sequence subscript: (identifier) @index) @mistake
  (#set! variant "list")
  (#element-of-sequence? @index)
  (#type? @sequence "list" "str"))

((call
  function: (attribute object: (identifier) @sequence attribute: (identifier) @method)
  (argument_list . (_) @index .)) @mistake
  (#eq? @method "pop")
  (#element-of-sequence? @index))
