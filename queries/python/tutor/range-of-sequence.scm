((call function: (identifier) @name (argument_list (_) @value)) @mistake
  (#eq? @name "range")
  (#type? @value "list" "tuple" "sequence")
  (#builtin? @name))
