((expression_statement (method_invocation object: (_) @text name: (identifier) @method) @mistake) @statement
  (#any-of? @method "toUpperCase" "toLowerCase" "trim" "strip" "replace" "replaceAll" "substring" "concat")
  (#type? @text "String")
  (#not-parent? @statement "switch_rule"))

((expression_statement (method_invocation object: (identifier) @class name: (identifier) @method) @mistake) @statement
  (#eq? @class "Math")
  (#any-of? @method "abs" "max" "min" "pow" "round" "sqrt")
  (#not-parent? @statement "switch_rule"))

((expression_statement (method_invocation !object name: (identifier) @method) @mistake) @statement
  (#only-calculates? @method)
  (#not-parent? @statement "switch_rule"))
