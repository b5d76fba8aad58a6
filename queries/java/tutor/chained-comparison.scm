((binary_expression left: (binary_expression ["<" "<=" ">" ">="]) ["<" "<=" ">" ">="]) @mistake)

((binary_expression left: (binary_expression "==") "==" right: (_) @last) @mistake
  (#type? @last "int" "char" "double" "long"))
