((method_declaration type: (_) @type name: (identifier) @mistake) @whole
  (#not-eq? @type "void")
  (#can-end-without-value? @whole))
