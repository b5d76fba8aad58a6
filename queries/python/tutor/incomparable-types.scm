((comparison_operator . (_) @whole ["<" "<=" ">" ">="] (_) @number .) @mistake
  (#type? @number "int" "float")
  (#type? @whole "list" "tuple"))

((comparison_operator . (_) @number ["<" "<=" ">" ">="] (_) @whole .) @mistake
  (#type? @whole "list" "tuple")
  (#type? @number "int" "float"))
