((assignment left: (identifier) @subject @name) @mistake (#lost-in-constructor? @mistake))
