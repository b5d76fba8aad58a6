((type_identifier) @mistake @name (#unimported? @name))

((method_invocation object: (identifier) @mistake @name) (#unimported? @name))
