((for_statement) @mistake (#tests-emptiness-inside? @mistake))
