((field_access object: (_) @object field: (identifier) @name) @mistake (#names-a-method? @name))
