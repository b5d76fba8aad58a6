; How Python lowers to a summary. The captures are described in docs/contracts-internals.md.
; Where two patterns give a node different forms, the earlier one wins.

; Declarations

(import_statement name: (dotted_name) @import.module @import)
(import_statement name: (aliased_import name: (_) @import.module alias: (_) @import.alias) @import)
(import_from_statement module_name: (_) @import.module name: (dotted_name) @import.name @import)
(import_from_statement
  module_name: (_) @import.module
  name: (aliased_import name: (_) @import.name alias: (_) @import.alias) @import)
(import_from_statement module_name: (_) @import.module (wildcard_import) @import.everything @import)

(class_definition name: (_) @class.name body: (_) @class.body) @class
(class_definition superclasses: (_) @class.arguments) @class
(class_definition type_parameters: (_) @class.variables) @class
(decorated_definition (decorator) @class.modifiers definition: (class_definition) @class)
(class_definition
  body: (block
    (expression_statement
      (assignment left: (identifier) @field.name type: (_)? @field.type right: (_)? @field.value) @field)))
; A bare name in a class is a field whose type has not been typed yet.
(class_definition body: (block (expression_statement . (identifier) .) @unfinished))

(function_definition name: (_) @function.name parameters: (_) @function.parameters body: (_) @function.body) @function
(function_definition return_type: (_) @function.type) @function
(decorated_definition (decorator) @function.modifiers definition: (function_definition) @function) @function.extent
(lambda parameters: (_)? @lambda.parameters body: (_) @lambda.body) @lambda

(typed_parameter . (list_splat_pattern (_) @parameter.rest)) @parameter
(typed_parameter . (dictionary_splat_pattern (_) @parameter.keywords)) @parameter
(typed_parameter . (identifier) @parameter.target type: (_) @parameter.type) @parameter
(default_parameter name: (_) @parameter.target value: (_) @parameter.value) @parameter
(typed_default_parameter name: (_) @parameter.target type: (_) @parameter.type value: (_) @parameter.value) @parameter
(list_splat_pattern (_) @parameter.rest) @parameter
(dictionary_splat_pattern (_) @parameter.keywords) @parameter

(decorator (call function: (_) @annotation.callee arguments: (_) @annotation.arguments)) @annotation
(decorator [(identifier) (attribute)] @annotation.callee) @annotation

; These arguments are types, though they stand where values do.
(keyword_argument name: (identifier) @_name value: (_) @type @type.name (#eq? @_name "response_model"))
(call
  function: (identifier) @_name
  arguments: (argument_list . (_) @type @type.name)
  (#any-of? @_name "TypeAdapter" "parse_obj_as"))

; Statements

; Code that runs for some values of an attribute, as a view's does for some actions.
[(if_statement condition: (comparison_operator . (attribute object: (identifier)) @when.test ["==" "in"] . [(string) (list) (tuple) (set)] @when.value) consequence: (_) @when)
 (elif_clause condition: (comparison_operator . (attribute object: (identifier)) @when.test ["==" "in"] . [(string) (list) (tuple) (set)] @when.value) consequence: (_) @when)]
(block) @block
[(global_statement) (nonlocal_statement)] @outer
(assignment left: (_) @declare.target type: (_)? @declare.type right: (_)? @declare.value) @declare
(type_alias_statement left: (type (identifier) @declare.target) right: (_) @declare.value) @declare
(named_expression name: (_) @declare.target value: (_) @declare.value) @declare
(as_pattern . (_) @declare.value alias: (_) @declare.target) @declare
(augmented_assignment left: (_) @append.target operator: ["+=" "|="] right: (_) @append.value) @append
(for_statement left: (_) @loop.target right: (_) @loop.source body: (_) @loop.body) @loop
(for_in_clause left: (_) @loop.target right: (_) @loop.source) @loop
(if_statement condition: (_) @branch.test) @branch
(match_statement subject: (_) @equal.test body: (block (case_clause (case_pattern) @equal)))
[(if_statement) (while_statement) (try_statement) (case_clause)] @branch
[(return_statement) (yield)] @return
(delete_statement (subscript value: (_) @delete.object subscript: (_) @delete.key)) @delete

; Expressions

[(identifier) (ellipsis)] @name
[(string) (concatenated_string)] @string
(string_content) @literal
(interpolation expression: (_) @same.value) @same
(integer) @integer
(unary_operator operator: "-" argument: (integer)) @integer
(float) @number
[(true) (false)] @boolean
(none) @null

(attribute object: (_) @member.object attribute: (_) @member.name) @member
(subscript value: (_) @index.object subscript: (_) @index.key) @index
(generic_type (identifier) @index.object (type_parameter (_) @index.key)) @index
(call function: (_) @call.callee arguments: (_) @call.arguments) @call
(keyword_argument name: (_) @pair.name value: (_) @pair.value) @pair
(pair key: (_) @pair.key value: (_) @pair.value) @pair
(list_splat (_) @spread.value) @spread
(dictionary_splat (_) @spread.keywords) @spread
(dictionary) @object
[(list) (set) (list_pattern)] @list
[(tuple) (expression_list) (tuple_pattern) (pattern_list)] @tuple
(list_comprehension body: (_) @comprehension.value) @comprehension
(set_comprehension body: (_) @comprehension.value) @comprehension
(generator_expression body: (_) @comprehension.value) @comprehension
(dictionary_comprehension body: (_) @comprehension.value) @comprehension

(binary_operator operator: ["+" "|"]) @join
(union_type) @join
(binary_operator left: (_) @format.text operator: "%" right: (_) @format.values) @format
(boolean_operator) @either
(conditional_expression . (_) @choice.value . (_) @choice.test . (_) @choice.value .) @choice
(comparison_operator ["==" "is" "in"]) @equal
(comparison_operator ["!=" "is not" "not in"]) @unequal
(not_operator) @equal
