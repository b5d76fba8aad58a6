((default_parameter name: (identifier) @name value: (list)) @mistake (#changes-default? @name))
