((function_definition name: (identifier) @mistake) @whole (#returns-nothing? @whole))
