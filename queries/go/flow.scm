; How Go lowers to a summary. The captures are described in docs/contracts-internals.md.
; Where two patterns give a node different forms, the earlier one wins.

; Declarations

(package_clause (_) @package.name) @package
(import_spec name: (dot) @import.everything path: (_) @import.module) @import
(import_spec name: (package_identifier)? @import.alias path: (_) @import.module) @import

(type_spec name: (_) @class.name type_parameters: (_)? @class.variables type: (struct_type (_) @class.body)) @class
(type_spec name: (_) @class.name type: (interface_type "interface" @class.modifiers) @class.body) @class
(type_spec type: (interface_type (type_elem . [(type_identifier) (qualified_type)] @class.base .))) @class
(type_spec
  name: (_) @class.name
  type: [(type_identifier) (qualified_type) (generic_type) (slice_type) (array_type) (map_type) (pointer_type)] @class.base
  (#set! alias distinct)) @class
(type_alias name: (_) @class.name type: (_) @class.base (#set! alias)) @class
(type_spec) @null
(struct_type (_) @class.body) @class
; An embedded struct lends its fields, unless its tag gives it a name.
(type_spec type: (struct_type (_ (field_declaration !name type: (_) @class.base !tag)))) @class
(struct_type (_ (field_declaration !name type: (_) @class.base !tag))) @class
(type_spec
  type: (struct_type (_ (field_declaration !name type: (_) @class.base tag: (_) @_tag)))
  (#not-match? @_tag "json:\"[^,\"]")) @class
(field_declaration !name type: (_) @field.name @field.type tag: (_) @field.modifiers @_tag (#match? @_tag "json:\"[^,\"]")) @field
(field_declaration name: (_) @field @field.name type: (_) @field.type tag: (_)? @field.modifiers) @field.extent
(field_declaration tag: (_) @tag)

(source_file (const_declaration (const_spec name: (_) @field.name type: (_)? @field.type value: (_)? @field.value) @field))
(source_file (var_declaration (var_spec name: (_) @field.name type: (_)? @field.type value: (_)? @field.value) @field))
(source_file (var_declaration (_ (var_spec name: (_) @field.name type: (_)? @field.type value: (_)? @field.value) @field)))

(function_declaration name: (_) @function.name parameters: (_) @function.parameters result: (_)? @function.type body: (_)? @function.body) @function
(function_declaration type_parameters: (_) @function.variables) @function
(method_declaration
  receiver: (_ (_) @function.receiver)
  name: (_) @function.name
  parameters: (_) @function.parameters
  result: (_)? @function.type
  body: (_)? @function.body) @function
(method_elem name: (_) @function.name parameters: (_) @function.parameters result: (_)? @function.type) @function
(func_literal parameters: (_) @lambda.parameters result: (_)? @lambda.type body: (_) @lambda.body) @lambda

(parameter_declaration name: (_) @parameter @parameter.target type: (_) @parameter.type)
(parameter_declaration !name type: (_) @parameter.type) @parameter
(variadic_parameter_declaration name: (_) @parameter.rest) @parameter

; Statements

[(block) (statement_list)] @block
(var_spec name: (_) @declare.target type: (_) @declare.type !value (#set! zero)) @declare
(var_spec name: (_) @declare.target type: (_)? @declare.type value: (_) @declare.value) @declare
(const_spec name: (_) @declare.target value: (_) @declare.value) @declare
(short_var_declaration left: (_) @declare.target right: (_) @declare.value) @declare
(assignment_statement left: (_) @assign.target operator: "=" right: (_) @assign.value) @assign
(assignment_statement left: (_) @append.target operator: "+=" right: (_) @append.value) @append
(for_statement (range_clause left: (_ (_) . (_) @loop.target) right: (_) @loop.source) body: (_) @loop.body) @loop
(type_switch_statement alias: (_ (_) @declare.target) @declare value: (_) @declare.value)
(expression_switch_statement value: (_) @equal.test (expression_case value: (_) @equal))
[(if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (select_statement)] @branch
(return_statement) @return
(expression_list (_) . (_)) @tuple

; Expressions

(identifier) @name
[(interpreted_string_literal) (raw_string_literal)] @string
[(interpreted_string_literal_content) (raw_string_literal_content)] @literal
(int_literal) @integer
(float_literal) @number
[(true) (false)] @boolean
(nil) @null

(selector_expression operand: (_) @member.object field: (_) @member.name) @member
(index_expression operand: (_) @index.object index: (_) @index.key) @index
(slice_expression operand: (_) @same.value) @same
(call_expression function: (_) @_make arguments: (_ . (_) @new.type) (#any-of? @_make "new" "make") (#set! zero)) @new
(call_expression function: (_) @call.callee type_arguments: (_ . (_) @call.type)? arguments: (_) @call.arguments) @call
; The grammar takes a generic function with one argument for a conversion.
(type_conversion_expression type: (generic_type type: (_) @call.callee type_arguments: (_ . (_) @call.type)) operand: (_) @call.value) @call
(generic_type type: (type_identifier) @name)
(generic_type type: (qualified_type package: (_) @member.object name: (_) @member.name) @member)
(qualified_type package: (_) @name)
(type_conversion_expression operand: (_) @same.value) @same
(type_assertion_expression operand: (_) @cast.value type: (_) @cast.type) @cast
(variadic_argument (_) @spread.value) @spread
(composite_literal type: (_) @new.type body: (_) @new.values) @new
(literal_element (literal_value) @new @new.values)
(keyed_element key: (_ (identifier) @pair.name) value: (_) @pair.value) @pair
(keyed_element key: (_) @pair.key value: (_) @pair.value) @pair

(binary_expression operator: "+") @join
(binary_expression operator: "==") @equal
(binary_expression operator: "!=") @unequal
(unary_expression operator: ["&" "*"] operand: (_) @same.value) @same
(unary_expression) @effects
