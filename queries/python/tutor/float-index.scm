((subscript value: (_) @sequence subscript: [(identifier) (binary_operator)] @index) @mistake
  (#type? @index "float")
  (#type? @sequence "list" "str" "tuple" "sequence"))

((call function: (identifier) @name (argument_list (_) @index @mistake))
  (#eq? @name "range")
  (#type? @index "float"))
