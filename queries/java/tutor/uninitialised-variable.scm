((identifier) @mistake @name (#uninitialised? @name))
