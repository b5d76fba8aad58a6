((identifier) @mistake @name (#hides-global? @name))
