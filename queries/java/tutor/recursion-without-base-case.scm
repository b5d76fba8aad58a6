((method_invocation) @mistake (#always-recurses? @mistake))
