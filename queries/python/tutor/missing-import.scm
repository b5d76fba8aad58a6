((identifier) @mistake @name (#unimported? @name))
