((binary_expression left: (_) @left ["&" "|"]) @mistake (#type? @left "boolean"))
