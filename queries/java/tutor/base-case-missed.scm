((method_invocation) @mistake (#can-miss-base-case? @mistake))
