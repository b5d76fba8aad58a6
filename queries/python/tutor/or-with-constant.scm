((boolean_operator
  left: (comparison_operator ["==" "!=" "is"])
  "or"
  right: [(string) (integer) (list) (tuple)] @other) @mistake
  (#parent? @mistake "if_statement" "elif_clause" "while_statement" "boolean_operator" "return_statement"))
