((subscript value: (attribute object: (identifier) @owner attribute: (identifier) @name)) @mistake
  (#any-of? @name "append" "remove" "pop" "insert" "extend" "split" "sort")
  (#variable? @owner))

((subscript value: (attribute object: (identifier) @owner attribute: (identifier) @name)) @mistake
  (#any-of? @name "count" "index")
  (#type? @owner "list" "str" "tuple"))

((subscript value: (identifier) @name) @mistake
  (#any-of? @name "len" "range" "print" "max" "min" "sum" "sorted" "input" "abs")
  (#builtin? @name))

((subscript value: (identifier) @name) @mistake (#own-function? @name))
