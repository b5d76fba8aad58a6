((identifier) @mistake @name (#lacks-self? @name))

((function_definition name: (identifier) @mistake @method) @whole (#takes-no-self? @whole))
