((method_declaration name: (identifier) @mistake) @whole (#eq? @mistake "main") (#not-static? @whole))
