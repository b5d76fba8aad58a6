([(method_invocation) (object_creation_expression)] @mistake (#miscounts-arguments? @mistake))
