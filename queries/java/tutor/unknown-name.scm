((method_invocation object: (_) @text name: (identifier) @name @mistake)
  (#set! variant "misspelt")
  (#type? @text "String")
  (#unknown-to-string? @name))

([(type_identifier) @name @mistake (field_access object: (identifier) @name @mistake)]
  (#set! variant "capital")
  (#any-of? @name "string" "system" "scanner")
  (#unknown-type? @name))

((method_invocation !object name: (identifier) @name) @mistake (#set! variant "new") (#own-class? @name))
