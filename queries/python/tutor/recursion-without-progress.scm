((call) @mistake (#makes-no-progress? @mistake))
