((function_definition name: (identifier) @mistake) (#eq? @mistake "main") (#never-named? @mistake))
