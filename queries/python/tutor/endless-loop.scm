((while_statement) @mistake (#never-ends? @mistake))
