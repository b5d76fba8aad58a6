((local_variable_declaration (variable_declarator name: (identifier) @mistake @name)) (#redeclared? @name))
