((method_invocation) @mistake (#makes-no-progress? @mistake))
