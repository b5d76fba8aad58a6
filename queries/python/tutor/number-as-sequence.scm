((for_statement right: (_) @value @mistake) (#type? @value "int" "float"))

((for_in_clause right: (_) @value @mistake) (#type? @value "int" "float"))

((subscript value: (identifier) @value) @mistake (#type? @value "int" "float"))

((call function: (identifier) @name (argument_list . (_) @value .)) @mistake
  (#any-of? @name "len" "sum" "max" "min" "list" "sorted" "enumerate")
  (#type? @value "int" "float")
  (#builtin? @name))
