; How JavaScript and TypeScript lower to a summary. The captures are described in docs/contracts-internals.md.
; Where two patterns give a node different forms, the earlier one wins.

; Modules

(import_statement (import_clause (identifier) @import.default @import) source: (_) @import.module)
(import_statement (import_clause (namespace_import (_) @import.alias) @import) source: (_) @import.module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias) @import))
  source: (_) @import.module)
(export_statement "*" @import.everything source: (_) @import.module) @import
(export_statement
  (export_clause (export_specifier name: (_) @import.name alias: (_)? @import.alias) @import)
  source: (_) @import.module)
(export_specifier name: (_) @export.value alias: (_) @export.name) @export
(export_statement "default" value: (_) @export.value) @export
(export_statement "default" declaration: (_) @export.value) @export
(assignment_expression
  left: (member_expression object: (identifier) @_module property: (_) @_exports)
  right: (_) @export.value
  (#eq? @_module "module")
  (#eq? @_exports "exports")) @export
(assignment_expression
  left: (member_expression object: (identifier) @_exports property: (_) @export.name)
  right: (_) @export.value
  (#eq? @_exports "exports")) @export

; Declarations

(class_declaration name: (_) @class.name body: (_) @class.body) @class
(class_declaration (decorator) @class.modifiers) @class
(class body: (_) @class.body) @class
(export_statement (decorator) @class.modifiers declaration: (class_declaration) @class)
(decorator (call_expression function: (_) @annotation.callee arguments: (_) @annotation.arguments)) @annotation
(decorator (identifier) @annotation.callee) @annotation

(function_declaration name: (_) @function.name parameters: (_) @function.parameters body: (_) @function.body) @function
(generator_function_declaration name: (_) @function.name parameters: (_) @function.parameters body: (_) @function.body) @function
(function_expression parameters: (_) @function.parameters body: (_) @function.body) @function
(generator_function parameters: (_) @function.parameters body: (_) @function.body) @function
(method_definition name: (computed_property_name) @function.key parameters: (_) @function.parameters body: (_) @function.body) @function
(method_definition name: (_) @function.name parameters: (_) @function.parameters body: (_) @function.body) @function
(method_definition ["static" "get" (decorator)] @function.modifiers) @function
(arrow_function parameters: (_) @lambda.parameters body: (_) @lambda.body) @lambda
(arrow_function parameter: (_) @lambda.parameters body: (_) @lambda.body) @lambda
(rest_pattern (_) @parameter.rest) @parameter

; A template written inside a component.
(pair
  key: (property_identifier) @_key
  value: [(string) (template_string)] @template
  (#eq? @_key "template"))

; Statements

(statement_block) @block
(variable_declarator name: (_) @declare.target value: (_)? @declare.value) @declare
(catch_clause parameter: (_) @loop.target body: (_) @loop.body) @loop
(assignment_expression left: (_) @assign.target right: (_) @assign.value) @assign
(augmented_assignment_expression left: (_) @append.target operator: "+=" right: (_) @append.value) @append
(for_in_statement left: (_) @loop.target right: (_) @loop.source body: (_) @loop.body) @loop
; Code that runs for some values of a member, as a reducer's does for some actions.
(switch_statement
  value: (parenthesized_expression [(member_expression) (identifier)] @when.test)
  body: (switch_body (switch_case value: (_) @when.value) @when))
(if_statement condition: (_) @branch.test) @branch
[(if_statement) (while_statement) (try_statement) (switch_body)] @branch
[(return_statement) (yield_expression)] @return

; Expressions

[(identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @name
(this) @this
(super) @super
[(string) (template_string)] @string
(string_fragment) @literal
(number) @number
[(true) (false)] @boolean
[(null) (undefined)] @null

(member_expression object: (_) @member.object property: (_) @member.name) @member
(member_expression (optional_chain) @member.test) @member
(subscript_expression (optional_chain) @index.test) @index
(subscript_expression object: (_) @index.object index: (_) @index.key) @index
(call_expression function: (_) @call.callee arguments: (_) @call.arguments) @call
[(import) (meta_property)] @name
(new_expression constructor: (_) @call.callee arguments: (_)? @call.arguments) @call
(pair key: (property_identifier) @pair.name value: (_) @pair.value) @pair
(pair key: [(string) (number) (computed_property_name)] @pair.key value: (_) @pair.value) @pair
(pair_pattern key: (_) @pair.name value: (_) @pair.value) @pair
(object_assignment_pattern left: (_) @pair.name @pair.value) @pair
(spread_element (_) @spread.value) @spread
[(object) (object_pattern)] @object
[(array) (array_pattern)] @list

(binary_expression left: (string) @index.key operator: "in" right: (_) @index.object) @index
(binary_expression operator: "+") @join
(binary_expression left: (_) @choice.test operator: "&&" right: (_) @choice.value) @choice
(binary_expression operator: ["||" "??"]) @either
(assignment_pattern) @either
(ternary_expression condition: (_) @choice.test consequence: (_) @choice.value alternative: (_) @choice.value) @choice
(binary_expression operator: ["==" "==="]) @equal
(binary_expression operator: ["!=" "!=="]) @unequal
(unary_expression operator: ["!" "typeof"]) @equal
(unary_expression) @effects
