([(method_invocation) (object_creation_expression)] @mistake (#throws-unhandled? @mistake))
