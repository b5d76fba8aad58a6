((identifier) @mistake @name (#unset-after-loop? @name))
