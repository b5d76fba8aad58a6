; How Kotlin lowers to a summary. The captures are described in docs/contracts-internals.md.
; Where two patterns give a node different forms, the earlier one wins.

; Declarations

(package_header (identifier) @package.name) @package
(import_header (identifier) @import.module (wildcard_import) @import.everything) @import
(import_header (identifier (simple_identifier) @import.name .) @import.module (import_alias (_) @import.alias)?) @import
(file_annotation) @null

(type_alias (type_identifier) @class.name (user_type) @class.base (#set! alias)) @class
(class_declaration (type_identifier) @class.name (#set! kotlin)) @class
(object_declaration (type_identifier) @class.name (#set! kotlin)) @class
(class_declaration [(modifiers) "interface" "enum"] @class.modifiers) @class
(object_declaration (modifiers) @class.modifiers) @class
(class_declaration (type_parameters) @class.variables) @class
(class_declaration [(primary_constructor) (class_body) (enum_class_body)] @class.body) @class
(object_declaration (class_body) @class.body) @class
(class_declaration (delegation_specifier (_) @class.base)) @class
(object_declaration (delegation_specifier (_) @class.base)) @class
(object_literal (delegation_specifier (_) @new.type) (class_body) @new.body) @new

(class_parameter (modifiers)? @field.modifiers (simple_identifier) @field.name . (_) @field.type (#set! primary)) @field
(class_parameter "=" . (_) @field.value) @field
(class_parameter (binding_pattern_kind) (#set! property)) @field
(enum_entry (modifiers)? @field.modifiers (simple_identifier) @field.name) @field
; A function's variable is the same node as a property.
(statements (property_declaration (variable_declaration (simple_identifier) @declare.target)) @declare)
(statements (property_declaration (multi_variable_declaration) @declare.target) @declare)
(statements (property_declaration (variable_declaration (simple_identifier) . (_) @declare.type)) @declare)
(statements (property_declaration "=" . (_) @declare.value) @declare)
(statements (property_declaration (property_delegate (_) @declare.value)) @declare)
(property_declaration (modifiers)? @field.modifiers (variable_declaration (simple_identifier) @field.name) (#set! property)) @field
(property_declaration (variable_declaration (simple_identifier) . (_) @field.type)) @field
(property_declaration "=" . (_) @field.value) @field
(property_declaration (property_delegate (_) @field.value) (#set! computed)) @field
(property_declaration (getter (function_body) @field.value) (#set! computed)) @field
(class_body (property_declaration) @field . (getter (function_body) @field.value) (#set! computed))
(source_file (property_declaration) @field . (getter (function_body) @field.value) (#set! computed))
(property_declaration receiver: (_) @field.receiver) @field
(companion_object (class_body (property_declaration) @field) (#set! static))
[(getter) (setter)] @null

(function_declaration (modifiers)? @function.modifiers (simple_identifier) @function.name (function_value_parameters) @function.parameters) @function
(function_declaration (function_value_parameters) . [(user_type) (nullable_type)] @function.type) @function
(function_declaration (type_parameters) @function.variables) @function
(function_declaration receiver: (_) @function.receiver) @function
(function_declaration (function_body) @function.body) @function
(companion_object (class_body (function_declaration) @function) (#set! static))
(secondary_constructor "constructor" @function.constructor (function_value_parameters) @function.parameters (statements)? @function.body) @function
(anonymous_initializer (statements) @function.body) @function
(anonymous_function (function_value_parameters) @lambda.parameters (function_body) @lambda.body) @lambda
(lambda_literal (lambda_parameters)? @lambda.parameters (statements)? @lambda.body (#set! it)) @lambda

(parameter . (simple_identifier) @parameter.target . (_) @parameter.type) @parameter
(function_value_parameters (parameter_modifiers) @parameter.modifiers . (parameter) @parameter)
(function_value_parameters (parameter) @parameter . "=" . (_) @parameter.value)
(lambda_parameters (variable_declaration . (simple_identifier) @parameter.target (_)? @parameter.type) @parameter)
(multi_variable_declaration) @tuple
(variable_declaration . (simple_identifier) @same.value) @same

(annotation (constructor_invocation (user_type) @annotation.callee (value_arguments) @annotation.arguments)) @annotation
(annotation (user_type) @annotation.callee) @annotation
(annotation (user_type) @name)
(annotation (constructor_invocation (user_type) @name))
[(user_type) (nullable_type) (function_type) (label) (type_test)] @null

; Statements. Each block gives the value of its last one.

(function_body "{") @block
(function_body (statements) @block)
(statements) @then
(assignment . (_) @assign.target "=" . (_) @assign.value) @assign
(assignment . (_) @append.target "+=" . (_) @append.value) @append
(for_statement [(variable_declaration) (multi_variable_declaration)] @loop.target . (_) @loop.source (control_structure_body)? @loop.body) @loop
[(while_statement) (do_while_statement)] @branch
(jump_expression ["return" "return@"] (label)? (_) @return.value .) @return
(jump_expression "return") @return
[(jump_expression) (finally_block)] @throw
(if_expression condition: (_) @choice.test) @choice
(if_expression (control_structure_body) @choice.value) @choice
(when_subject (variable_declaration (simple_identifier) @declare.target) . (_) @declare.value) @declare
(when_expression (when_subject . [(simple_identifier) (navigation_expression)] @equal.test .) (when_entry (when_condition) @equal))
(when_expression (when_subject)? @choice.test (when_entry) @choice.value) @choice
(try_expression [(statements) (catch_block) (finally_block)] @choice.value) @choice
[(when_entry) (catch_block)] @then

; Expressions

[(simple_identifier) (interpolated_identifier) (type_identifier)] @name
(this_expression) @this
(super_expression) @super
(string_literal) @string
(string_content) @literal
(integer_literal) @integer
(real_literal) @number
(boolean_literal) @boolean
(null_literal) @null
(navigation_expression . (callable_reference (type_identifier) @type.name "class")) @type
(callable_reference (type_identifier) @type.name "class") @type
(callable_reference (type_identifier)? @reference.object (simple_identifier) @reference.name) @reference

(navigation_expression . (_) @member.object (navigation_suffix (simple_identifier) @member.name)) @member
(navigation_expression (navigation_suffix "?." @member.test)) @member
(directly_assignable_expression . (_) @member.object . (navigation_suffix (simple_identifier) @member.name) .) @member
(directly_assignable_expression . (_) @index.object . (indexing_suffix (_) @index.key) .) @index
(indexing_expression . (_) @index.object (indexing_suffix (_) @index.key)) @index
; The grammar sometimes takes `f(a) { b }` for a call of what `f(a)` gives.
(call_expression
  . (call_expression . (_) @call.callee (call_suffix (type_arguments . (_) @call.type)? (value_arguments) @call.arguments .))
  (call_suffix . (annotated_lambda) @call.value)) @call
(call_expression . (_) @call.callee (call_suffix (value_arguments)? @call.arguments (annotated_lambda)? @call.value)) @call
(call_expression (call_suffix (type_arguments . (_) @call.type))) @call
(constructor_delegation_call ["this" "super"] @call.callee (value_arguments) @call.arguments) @call
(value_argument . (simple_identifier) @pair.name "=" . (_) @pair.value) @pair
(infix_expression . (_) @call.object . (simple_identifier) @call.name . (_) @call.value) @call
(spread_expression (_) @spread.value) @spread
(as_expression . (_) @cast.value . (_) @cast.type) @cast
(collection_literal) @list

(additive_expression "+") @join
(elvis_expression) @either
(equality_expression ["==" "==="]) @equal
(equality_expression) @unequal
(prefix_expression "!") @effects
(prefix_expression (_) @same.value .) @same
