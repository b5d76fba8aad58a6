((call function: (identifier) @name) @mistake
  (#not-any-of? @name "sum" "max" "min" "len" "list" "str" "int" "input" "range" "sorted" "type" "dict" "set")
  (#type? @name "int" "float" "str" "list" "tuple" "dict" "sequence"))

((call function: (identifier) @name) @mistake
  (#set! variant "shadowed")
  (#any-of? @name "sum" "max" "min" "len" "list" "str" "int" "input" "range" "sorted" "type" "dict" "set")
  (#type? @name "int" "float" "str" "list" "tuple" "dict" "sequence"))

((call function: [(integer) (float)] @name) @mistake (#type? @name "int" "float"))
