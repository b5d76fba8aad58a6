((binary_expression left: (_) @letter ["==" "!="] right: (string_literal)) @mistake (#type? @letter "char"))

((method_invocation object: (_) @letter) @mistake (#type? @letter "char"))

((method_invocation object: (_) @text name: (identifier) @method (argument_list . (_) @letter .)) @mistake
  (#eq? @method "equals")
  (#type? @letter "char")
  (#type? @text "String"))
