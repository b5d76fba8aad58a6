((identifier) @mistake @name (#needs-instance? @name))

((method_invocation object: (identifier) @class name: (identifier) @name) @mistake
  (#set! variant "class-name")
  (#has-idle-object? @class))
