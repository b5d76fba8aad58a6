((assignment left: (subscript value: (identifier) @value) @mistake)
  (#type? @value "str" "tuple")
  (#not-inside? @mistake "try_statement" "with_statement"))

((call function: (attribute object: (identifier) @value attribute: (identifier) @method) @mistake)
  (#any-of? @method "append" "insert" "extend" "remove" "pop" "sort" "reverse")
  (#type? @value "str" "tuple"))
