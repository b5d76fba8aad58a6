; How C# lowers to a summary. The captures are described in docs/contracts-internals.md.
; Where two patterns give a node different forms, the earlier one wins.

; Declarations

(namespace_declaration name: (_) @package @package.name)
(file_scoped_namespace_declaration name: (_) @package @package.name)
(using_directive name: (_) @import.alias . (qualified_name qualifier: (_) @import.module name: (_) @import.name)) @import
(using_directive !name [(identifier) (qualified_name)] @import.module @import.everything) @import

(class_declaration name: (_) @class.name) @class
(struct_declaration name: (_) @class.name) @class
(record_declaration "record" @class.modifiers name: (_) @class.name) @class
(interface_declaration "interface" @class.modifiers name: (_) @class.name) @class
(enum_declaration "enum" @class.modifiers name: (_) @class.name) @class
(class_declaration [(attribute_list) (modifier)] @class.modifiers) @class
(struct_declaration [(attribute_list) (modifier)] @class.modifiers) @class
(record_declaration [(attribute_list) (modifier)] @class.modifiers) @class
(interface_declaration (attribute_list) @class.modifiers) @class
(enum_declaration (attribute_list) @class.modifiers) @class
(class_declaration [(parameter_list) (declaration_list)] @class.body) @class
(struct_declaration [(parameter_list) (declaration_list)] @class.body) @class
(record_declaration [(parameter_list) (declaration_list)] @class.body) @class
(interface_declaration body: (_) @class.body) @class
(enum_declaration body: (_) @class.body) @class
(class_declaration (type_parameter_list) @class.variables) @class
(record_declaration (type_parameter_list) @class.variables) @class
(interface_declaration (type_parameter_list) @class.variables) @class
(class_declaration (base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)] @class.base)) @class
(record_declaration (base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)] @class.base)) @class
(interface_declaration (base_list (_) @class.base)) @class

(record_declaration (parameter_list (parameter type: (_) @field.type name: (_) @field.name) @field) (#set! primary) (#set! public) (#set! property))
(class_declaration (parameter_list (parameter type: (_) @field.type name: (_) @field.name) @field) (#set! primary))
(record_declaration (parameter_list (parameter (attribute_list) @field.modifiers) @field))
(record_declaration (parameter_list (parameter "=" . (_) @field.value) @field))
(property_declaration type: (_) @field.type name: (_) @field.name value: (_)? @field.value (#set! property)) @field
(property_declaration [(attribute_list) (modifier)] @field.modifiers) @field
(property_declaration value: (arrow_expression_clause) (#set! computed)) @field
(property_declaration accessors: (_ (accessor_declaration name: "get" body: (_) @field.value)) (#set! computed)) @field
(field_declaration (_ type: (_) @field.type (variable_declarator name: (_) @field.name) @field)) @field.extent
(field_declaration (_ (variable_declarator "=" . (_) @field.value) @field))
(field_declaration [(attribute_list) (modifier)] @field.modifiers (_ (variable_declarator) @field))
(enum_member_declaration (attribute_list)? @field.modifiers name: (_) @field.name value: (_)? @field.value) @field

(method_declaration returns: (_) @function.type name: (_) @function.name parameters: (_) @function.parameters body: (_)? @function.body) @function
(method_declaration [(attribute_list) (modifier)] @function.modifiers) @function
(method_declaration type_parameters: (_) @function.variables) @function
(method_declaration parameters: (_ . (parameter (modifier) @_this)) (#eq? @_this "this") (#set! extension)) @function
(local_function_statement type: (_) @function.type name: (_) @function.name parameters: (_) @function.parameters body: (_) @function.body) @function
(constructor_declaration name: (_) @function.constructor parameters: (_) @function.parameters body: (_) @function.body) @function
(constructor_declaration (constructor_initializer) @function.modifiers) @function
(constructor_initializer "base" @annotation.callee (argument_list) @annotation.arguments) @annotation
(lambda_expression parameters: (_) @lambda.parameters body: (_) @lambda.body) @lambda
(anonymous_method_expression parameters: (_)? @lambda.parameters (block) @lambda.body) @lambda
[(operator_declaration) (conversion_operator_declaration) (indexer_declaration) (delegate_declaration)] @null

(parameter type: (_)? @parameter.type name: (_) @parameter.target) @parameter
(parameter (attribute_list) @parameter.modifiers) @parameter
(parameter "=" . (_) @parameter.value) @parameter
(parameter_list type: (_) @parameter.type name: (_) @parameter @parameter.rest)

(attribute name: (_) @annotation.callee (attribute_argument_list)? @annotation.arguments) @annotation
(attribute_argument name: (_) @pair.name . (_) @pair.value) @pair

; Statements

(block) @block
(variable_declaration type: (_) @declare.type (variable_declarator name: (_) @declare.target) @declare)
(variable_declarator "=" . (_) @declare.value) @declare

(is_pattern_expression expression: (_) @declare.value pattern: (declaration_pattern type: (_) @declare.type name: (_) @declare.target)) @declare
(is_pattern_expression expression: (_) @declare.value pattern: (recursive_pattern name: (_) @declare.target)) @declare
(assignment_expression left: (declaration_expression (parenthesized_variable_designation) @declare.target) right: (_) @declare.value) @declare
(declaration_expression (parenthesized_variable_designation) @same.value) @same
(declaration_expression type: (_) @declare.type name: (_) @declare.target) @declare
(catch_declaration name: (_) @declare.target) @declare
(initializer_expression (assignment_expression left: (identifier) @pair.name right: (_) @pair.value) @pair)
(initializer_expression (assignment_expression left: (element_binding_expression (_) @pair.key) right: (_) @pair.value) @pair)
(initializer_expression (initializer_expression . (_) @pair.key . (_) @pair.value .) @pair)
(assignment_expression left: (_) @assign.target operator: ["=" "??="] right: (_) @assign.value) @assign
(assignment_expression left: (_) @append.target operator: "+=" right: (_) @append.value) @append
(foreach_statement type: (_)? @loop.type left: (_) @loop.target right: (_) @loop.source body: (_) @loop.body) @loop
(from_clause name: (_) @loop.target . (_) @loop.source) @loop
(switch_statement value: (_) @equal.test body: (_ (switch_section (constant_pattern) @equal)))
(switch_expression . (_) @equal.test (switch_expression_arm (constant_pattern) @equal))
[(if_statement) (while_statement) (try_statement) (switch_body)] @branch
[(return_statement) (yield_statement)] @return
[(throw_statement) (throw_expression)] @throw

; Expressions

(invocation_expression function: (identifier) @_name arguments: (_ (argument (identifier) @literal)) (#eq? @_name "nameof"))
[(identifier) (implicit_parameter) (predefined_type)] @name
(generic_name . (identifier) @same.value) @same
"this" @this
"base" @super
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @string
[(string_literal_content) (string_content) (raw_string_content)] @literal
(interpolation (interpolation_brace) . (_) @same.value) @same
(integer_literal) @integer
(real_literal) @number
(boolean_literal) @boolean
[(null_literal) (default_expression)] @null
(typeof_expression type: (_) @type.name) @type

(member_access_expression expression: (_) @member.object) @member
(member_access_expression expression: ["this" "base"] @member.object) @member
(member_access_expression name: [(identifier) @member.name (generic_name (identifier) @member.name)]) @member
(qualified_name qualifier: (_) @member.object name: (_) @member.name) @member
(conditional_access_expression condition: (_) @chain.object . (_) @chain.value) @chain
(member_binding_expression name: [(identifier) @member.name (generic_name (identifier) @member.name)]) @member
(element_binding_expression (_) @index.key) @index
(element_access_expression expression: (_) @index.object subscript: (_ (_) @index.key)) @index
(invocation_expression function: (_) @_name arguments: (_ (_) @same.value) (#eq? @_name "nameof")) @same
(invocation_expression function: (_) @call.callee arguments: (_) @call.arguments) @call
(invocation_expression function: (generic_name (type_argument_list . (_) @call.type))) @call
(invocation_expression function: (_ name: (generic_name (type_argument_list . (_) @call.type)))) @call
(argument name: (_) @pair.name . (_) @pair.value) @pair
(object_creation_expression type: (_) @new.type arguments: (_)? @new.arguments initializer: (_)? @new.values) @new
(implicit_object_creation_expression (argument_list) @new.arguments (initializer_expression)? @new.values) @new
(anonymous_object_creation_expression (identifier) @pair @pair.name . "=" . (_) @pair.value)
(anonymous_object_creation_expression) @record
(with_expression . (_) @same.value) @same
(cast_expression type: (_) @cast.type value: (_) @cast.value) @cast
(as_expression left: (_) @cast.value right: (_) @cast.type) @cast
(array_creation_expression (initializer_expression) @same.value) @same
[(initializer_expression) (collection_expression)] @list
(collection_element (spread_element (_) @spread.value)) @spread
[(tuple_expression) (parenthesized_variable_designation)] @tuple
(query_expression (select_clause) @comprehension.value) @comprehension

(binary_expression operator: "+") @join
(binary_expression operator: "??") @either
(conditional_expression condition: (_) @choice.test consequence: (_) @choice.value alternative: (_) @choice.value) @choice
(switch_expression . (_) @choice.test (switch_expression_arm) @choice.value) @choice
(switch_expression_arm) @then
(binary_expression operator: "==") @equal
(binary_expression operator: "!=") @unequal
(is_pattern_expression pattern: (constant_pattern)) @equal
(is_pattern_expression pattern: (negated_pattern)) @unequal
(prefix_unary_expression) @effects
