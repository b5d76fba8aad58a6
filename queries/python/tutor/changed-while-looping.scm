((for_statement right: (identifier) @sequence) @mistake (#changes-what-it-walks? @mistake))

((for_statement
  right: (call function: (attribute object: (identifier) @sequence attribute: (identifier) @view))) @mistake
  (#set! variant "dictionary")
  (#any-of? @view "keys" "values" "items")
  (#changes-what-it-walks? @mistake))

((for_statement right: (call function: (identifier) @counter (argument_list . (identifier) @sequence))) @mistake
  (#eq? @counter "enumerate")
  (#changes-what-it-walks? @mistake))

((subscript value: (identifier) @sequence subscript: (_) @index) @mistake
  (#set! variant "index")
  (#outlives-shrinking? @index))
