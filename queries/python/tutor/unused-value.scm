((assignment left: (identifier) @name @mistake right: [(binary_operator) (call) (list_comprehension) (subscript)])
  (#never-read? @name))

((parameters (identifier) @name @mistake) (#set! variant "parameter") (#never-read? @name))
