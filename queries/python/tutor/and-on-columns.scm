((subscript value: (_) @table subscript: (boolean_operator) @mistake) (#compares-columns? @mistake))
