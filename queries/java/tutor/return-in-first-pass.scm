([(for_statement) (enhanced_for_statement) (while_statement)] @mistake (#returns-in-first-pass? @mistake))
