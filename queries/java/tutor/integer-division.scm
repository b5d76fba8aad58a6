((binary_expression "/") @mistake (#loses-fraction? @mistake))
