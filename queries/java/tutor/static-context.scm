((identifier) @mistake @name (#needs-instance? @name))
