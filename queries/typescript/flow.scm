; What TypeScript adds to queries/javascript/flow.scm.

(abstract_class_declaration name: (_) @class.name body: (_) @class.body) @class
(class_declaration (class_heritage (extends_clause value: (_) @class.base))) @class
(abstract_class_declaration (class_heritage (extends_clause value: (_) @class.base))) @class
(enum_declaration name: (_) @class.name body: (_) @class.body) @class
(enum_assignment name: (_) @field.name value: (_) @field.value) @field
(public_field_definition name: (_) @field.name type: (_)? @field.type value: (_)? @field.value) @field

(required_parameter pattern: (rest_pattern (_) @parameter.rest)) @parameter
(required_parameter pattern: (_) @parameter.target type: (_)? @parameter.type value: (_)? @parameter.value) @parameter
(required_parameter [(accessibility_modifier) "readonly"] @parameter.field) @parameter
(optional_parameter pattern: (_) @parameter.target type: (_)? @parameter.type value: (_)? @parameter.value) @parameter
(variable_declarator type: (_) @declare.type) @declare

(as_expression . (_) @same.value) @same
(satisfies_expression . (_) @same.value) @same
[(interface_declaration) (type_alias_declaration) (ambient_declaration) (type_arguments) (type_annotation)] @null
