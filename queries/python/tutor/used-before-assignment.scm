((identifier) @mistake @name (#read-too-early? @name))
