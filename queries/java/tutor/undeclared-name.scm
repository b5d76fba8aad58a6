((identifier) @mistake @name (#undeclared? @name))
