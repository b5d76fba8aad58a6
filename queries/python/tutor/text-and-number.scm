((binary_operator left: (_) @text ["+" "-" "/" "//" "**"] right: (_) @number) @mistake
  (#type? @text "str")
  (#type? @number "int" "float"))

((binary_operator left: (_) @number ["+" "-" "/" "//" "**" "%"] right: (_) @text) @mistake
  (#type? @text "str")
  (#type? @number "int" "float"))

((comparison_operator . (_) @text ["<" "<=" ">" ">=" "==" "!="] (_) @number .) @mistake
  (#type? @number "int" "float")
  (#type? @text "str"))

((comparison_operator . (_) @number ["<" "<=" ">" ">=" "==" "!="] (_) @text .) @mistake
  (#type? @text "str")
  (#type? @number "int" "float"))

((augmented_assignment left: (identifier) @number ["+=" "-="] right: (_) @text) @mistake
  (#type? @text "str")
  (#type? @number "int" "float"))

((call function: (identifier) @name (argument_list (_) @text)) @mistake
  (#eq? @name "range")
  (#type? @text "str"))

([(binary_operator left: (_) @text "*" right: (_) @number) (binary_operator left: (_) @number "*" right: (_) @text)] @mistake
  (#type? @number "float")
  (#type? @text "str"))
