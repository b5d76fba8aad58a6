((assignment left: (identifier) @name) @mistake (#overwrites-a-total? @mistake))
