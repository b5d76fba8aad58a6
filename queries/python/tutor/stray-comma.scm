((assignment
  left: [(identifier) @subject (attribute attribute: (identifier) @subject)]
  right: (expression_list) @mistake)
  (#has-one-item? @mistake))

((return_statement (expression_list) @mistake) (#set! variant "returned") (#has-one-item? @mistake))
