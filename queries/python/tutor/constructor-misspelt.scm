((function_definition name: (identifier) @mistake) @whole (#misnames-constructor? @whole))
