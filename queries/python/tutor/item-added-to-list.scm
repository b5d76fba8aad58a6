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

((augmented_assignment left: (identifier) @sequence "+=" right: (_) @item) @mistake
  (#type? @item "list")
  (#type? @sequence "tuple"))

((binary_operator left: (_) @sequence "+" right: (_) @item) @mistake
  (#set! variant "element")
  (#element? @item)
  (#type? @sequence "list" "tuple"))

; Asking whether the list holds a value shows that the value is one item.
([(augmented_assignment left: (identifier) @sequence "+=" right: (_) @item)
  (binary_operator left: (identifier) @sequence "+" right: (_) @item)] @mistake
  (#set! variant "member")
  (#tested-as-member? @item)
  (#type? @sequence "list" "tuple"))

((call
  function: (attribute object: (identifier) @sequence attribute: (identifier) @method)
  (argument_list . (_) @item .)) @mistake
  (#set! variant "extend")
  (#eq? @method "extend")
  (#tested-as-member? @item))
