((comparison_operator . (binary_operator left: (_) @number "/" right: (_)) @division ["==" "!="] (integer) @zero .) @mistake
  (#eq? @zero "0"))
