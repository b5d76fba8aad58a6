((function_definition name: (identifier) @mistake) @whole (#can-end-without-value? @whole))
