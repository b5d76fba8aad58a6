((identifier) @mistake @name (#undefined? @name))
