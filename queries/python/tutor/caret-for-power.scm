((binary_operator "^" right: (_) @power) @mistake
  (#match? @power "^(?:[23](?:$|[^0-9x])|0\\.5)")
  (#not-among-bit-operations? @mistake))
