; What TypeScript adds to queries/javascript/flow.scm.

(abstract_class_declaration name: (_) @class.name body: (_) @class.body) @class
(class_declaration (class_heritage (extends_clause value: (_) @class.base))) @class
(abstract_class_declaration (class_heritage (extends_clause value: (_) @class.base))) @class
(class_declaration (class_heritage (extends_clause type_arguments: (_) @class.values))) @class
(abstract_class_declaration (class_heritage (extends_clause type_arguments: (_) @class.values))) @class
(class_declaration type_parameters: (_) @class.variables) @class
(abstract_class_declaration type_parameters: (_) @class.variables) @class
(abstract_class_declaration "abstract" @class.modifiers) @class
(enum_declaration name: (_) @class.name body: (_) @class.body) @class
(enum_assignment name: (_) @field.name value: (_) @field.value) @field
(public_field_definition name: (_) @field.name type: (_)? @field.type value: (_)? @field.value) @field
(public_field_definition (decorator) @field.modifiers) @field
(public_field_definition "static" @field.modifiers) @field
(public_field_definition "?" (#set! optional)) @field

(required_parameter (decorator) @parameter.modifiers) @parameter
(optional_parameter (decorator) @parameter.modifiers (#set! optional)) @parameter
(required_parameter pattern: (rest_pattern (_) @parameter.rest)) @parameter
(required_parameter pattern: (_) @parameter.target type: (_)? @parameter.type value: (_)? @parameter.value) @parameter
(required_parameter [(accessibility_modifier) "readonly"] @parameter.field) @parameter
(optional_parameter pattern: (_) @parameter.target type: (_)? @parameter.type value: (_)? @parameter.value) @parameter
(variable_declarator type: (_) @declare.type) @declare

(function_declaration return_type: (_) @function.type) @function
(method_definition return_type: (_) @function.type) @function
(arrow_function return_type: (_) @lambda.type) @lambda
(call_expression type_arguments: (type_arguments . (_) @call.type)) @call
(new_expression type_arguments: (type_arguments . (_) @call.type)) @call

; A type is a class that leaves nothing at run time.
(interface_declaration "interface" @class.modifiers name: (_) @class.name body: (_) @class.body) @class
(interface_declaration type_parameters: (_) @class.variables) @class
(interface_declaration (extends_type_clause type: (_) @class.base)) @class
(type_alias_declaration "type" @class.modifiers name: (_) @class.name value: (object_type) @class.body) @class
(type_alias_declaration "type" @class.modifiers name: (_) @class.name value: (intersection_type [(type_identifier) (generic_type) (intersection_type)] @class.base)) @class
(type_alias_declaration "type" @class.modifiers name: (_) @class.name value: (intersection_type (object_type) @class.body)) @class
(type_alias_declaration "type" @class.modifiers name: (_) @class.name value: [(type_identifier) (generic_type) (array_type) (union_type)] @class.base) @class
(type_alias_declaration "type" @class.modifiers name: (_) @class.name type_parameters: (_) @class.variables) @class
(property_signature name: (_) @field.name type: (_)? @field.type) @field

(as_expression . (_) @cast.value . (_) @cast.type) @cast
(as_expression . (_) @same.value) @same
(satisfies_expression . (_) @same.value) @same
[(type_alias_declaration) (type_arguments) (type_annotation) (function_signature) (method_signature)] @null
