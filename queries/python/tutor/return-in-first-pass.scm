([(for_statement) (while_statement)] @mistake (#returns-in-first-pass? @mistake))
