((character_literal) @mistake (#match? @mistake "^'[^\\\\].+'$"))
