((augmented_assignment left: (identifier) @sequence "+=" right: (_) @item) @mistake
  (#type? @item "int" "float")
  (#type? @sequence "list" "tuple"))

((augmented_assignment left: (identifier) @sequence "+=" right: (_) @item) @mistake
  (#set! variant "element")
  (#element? @item)
  (#type? @sequence "list" "tuple"))

((binary_operator left: (_) @sequence "+" right: (_) @item) @mistake
  (#type? @sequence "list")
  (#type? @item "int" "float" "str" "tuple"))

((binary_operator left: (_) @sequence "+" right: (_) @item) @mistake
  (#type? @sequence "tuple")
  (#type? @item "int" "float" "str" "list"))
