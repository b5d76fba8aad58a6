((call) @mistake (#can-miss-base-case? @mistake))
