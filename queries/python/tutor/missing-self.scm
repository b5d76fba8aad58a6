((identifier) @mistake @name (#lacks-self? @name))
