((binary_expression ["==" "!="]) @mistake (#compares-identity? @mistake))
