((binary_operator left: (_) "+" right: (binary_operator left: (identifier) @last ["/" "//"] right: (_) @count)) @mistake
  (#counts-the-terms? @count))
