; How Java lowers to a summary. The captures are described in docs/contracts-internals.md.
; Where two patterns give a node different forms, the earlier one wins.

; Declarations

(package_declaration [(identifier) (scoped_identifier)] @package.name) @package
(import_declaration [(identifier) (scoped_identifier)] @import.module (asterisk) @import.everything) @import
(import_declaration (scoped_identifier scope: (_) @import.module name: (_) @import.name) .) @import

(class_declaration name: (_) @class.name body: (_) @class.body) @class
(class_declaration (modifiers) @class.modifiers) @class
(class_declaration type_parameters: (_) @class.variables) @class
(class_declaration (superclass (_) @class.base)) @class
(class_declaration (super_interfaces (type_list (_) @class.base))) @class
(interface_declaration "interface" @class.modifiers name: (_) @class.name body: (_) @class.body) @class
(interface_declaration (modifiers) @class.modifiers) @class
(interface_declaration type_parameters: (_) @class.variables) @class
(interface_declaration (extends_interfaces (type_list (_) @class.base))) @class
(record_declaration "record" @class.modifiers name: (_) @class.name parameters: (_) @class.body body: (_) @class.body) @class
(record_declaration (modifiers) @class.modifiers) @class
(record_declaration type_parameters: (_) @class.variables) @class
(record_declaration (super_interfaces (type_list (_) @class.base))) @class
(enum_declaration "enum" @class.modifiers name: (_) @class.name body: (_) @class.body) @class
(enum_declaration (modifiers) @class.modifiers) @class
(annotation_type_declaration "@interface" @class.modifiers name: (_) @class.name) @class
(annotation_type_declaration (modifiers) @class.modifiers) @class

(record_declaration
  parameters: (formal_parameters
    (formal_parameter (modifiers)? @field.modifiers type: (_) @field.type name: (_) @field.name) @field))
(field_declaration
  (modifiers)? @field.modifiers
  type: (_) @field.type
  declarator: (variable_declarator name: (_) @field.name value: (_)? @field.value) @field) @field.extent
(constant_declaration
  type: (_) @field.type
  declarator: (variable_declarator name: (_) @field.name value: (_) @field.value) @field) @field.extent
(enum_constant (modifiers)? @field.modifiers name: (_) @field.name arguments: (_)? @field.value) @field
(enum_constant arguments: (_) @tuple)

(method_declaration type: (_) @function.type name: (_) @function.name parameters: (_) @function.parameters) @function
(method_declaration (modifiers) @function.modifiers) @function
(method_declaration type_parameters: (_) @function.variables) @function
(method_declaration body: (_) @function.body) @function
(constructor_declaration name: (_) @function.constructor parameters: (_) @function.parameters body: (_) @function.body) @function
(constructor_declaration (modifiers) @function.modifiers) @function
(static_initializer "static" @function.modifiers (block) @function.body) @function
(class_body (block) @function.body @function)
(lambda_expression parameters: (_) @lambda.parameters body: (_) @lambda.body) @lambda

(formal_parameter (modifiers)? @parameter.modifiers type: (_) @parameter.type name: (_) @parameter.target) @parameter
(spread_parameter (variable_declarator name: (_) @parameter.rest)) @parameter

; An annotation among another's arguments is a call: Lombok's `onMethod_ = @JsonIgnore`.
(element_value_pair value: (annotation name: (_) @call.callee arguments: (_) @call.arguments) @call)
(element_value_pair value: (marker_annotation name: (_) @call.callee) @call)
(element_value_array_initializer (annotation name: (_) @call.callee arguments: (_) @call.arguments) @call)
(element_value_array_initializer (marker_annotation name: (_) @call.callee) @call)
(annotation_argument_list (annotation name: (_) @call.callee arguments: (_) @call.arguments) @call)
(annotation_argument_list (marker_annotation name: (_) @call.callee) @call)
(annotation name: (_) @annotation.callee arguments: (_) @annotation.arguments) @annotation
(marker_annotation name: (_) @annotation.callee) @annotation
(element_value_pair key: (_) @pair.name value: (_) @pair.value) @pair

; Statements

[(block) (constructor_body)] @block
(local_variable_declaration
  type: (_) @declare.type
  declarator: (variable_declarator name: (_) @declare.target value: (_)? @declare.value) @declare)
(resource type: (_) @declare.type name: (_) @declare.target value: (_) @declare.value) @declare
(instanceof_expression left: (_) @declare.value right: (_) @declare.type name: (_) @declare.target) @declare
(catch_formal_parameter name: (_) @declare.target) @declare
(assignment_expression left: (_) @assign.target operator: "=" right: (_) @assign.value) @assign
(assignment_expression left: (_) @append.target operator: "+=" right: (_) @append.value) @append
(enhanced_for_statement type: (_) @loop.type name: (_) @loop.target value: (_) @loop.source body: (_) @loop.body) @loop
(switch_expression condition: (_) @equal.test body: (switch_block (switch_block_statement_group (switch_label) @equal)))
(switch_expression condition: (_) @equal.test body: (switch_block (switch_rule (switch_label) @equal)))
[(if_statement) (while_statement) (try_statement) (catch_clause) (switch_block)] @branch
(return_statement) @return

; Expressions

(identifier) @name
(this) @this
(super) @super
(string_literal) @string
[(string_fragment) (multiline_string_fragment)] @literal
(decimal_integer_literal) @integer
(decimal_floating_point_literal) @number
[(true) (false)] @boolean
(null_literal) @null
(class_literal (_) @type.name) @type

(field_access object: (_) @member.object field: (_) @member.name) @member
(scoped_identifier scope: (_) @member.object name: (_) @member.name) @member
(array_access array: (_) @index.object index: (_) @index.key) @index
(method_invocation object: (_) @call.object name: (_) @call.name arguments: (_) @call.arguments) @call
(method_invocation !object name: (_) @call.callee arguments: (_) @call.arguments) @call
(explicit_constructor_invocation constructor: (_) @call.callee arguments: (_) @call.arguments) @call
(object_creation_expression type: (_) @new.type arguments: (_) @new.arguments (class_body)? @new.body) @new
(method_reference . (_) @reference.object "::" [(identifier) "new"] @reference.name) @reference
(cast_expression type: (_) @cast.type value: (_) @cast.value) @cast
[(array_initializer) (element_value_array_initializer)] @list
(array_creation_expression value: (_) @same.value) @same

(binary_expression operator: "+") @join
(ternary_expression condition: (_) @choice.test consequence: (_) @choice.value alternative: (_) @choice.value) @choice
(binary_expression operator: "==") @equal
(binary_expression operator: "!=") @unequal
(unary_expression) @effects
