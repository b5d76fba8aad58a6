((call) @mistake (#always-recurses? @mistake))
