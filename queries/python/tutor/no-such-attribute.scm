((attribute object: [(identifier) (string) (call)] attribute: (identifier) @name) @mistake
  (#not-any-of? @name "append" "insert" "extend" "remove" "pop" "sort" "reverse")
  (#lacks-attribute? @mistake)
  (#not-inside? @mistake "try_statement" "with_statement"))

((attribute object: (identifier) @value attribute: (identifier) @name) @mistake
  (#any-of? @name "append" "insert" "extend" "remove" "pop" "sort" "reverse")
  (#type? @value "int" "float" "dict" "set")
  (#lacks-attribute? @mistake))
