((identifier) @mistake @name (#maybe-unassigned? @name))
