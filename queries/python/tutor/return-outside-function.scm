((return_statement) @mistake (#not-in-function? @mistake))
