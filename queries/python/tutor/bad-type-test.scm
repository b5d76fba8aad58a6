((comparison_operator . (call function: (identifier) @name) ["==" "!=" "is"] [(string) (list) (tuple)] @other .) @mistake
  (#eq? @name "type")
  (#builtin? @name))
