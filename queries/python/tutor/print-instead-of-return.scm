((function_definition) @mistake (#prints-its-result? @mistake))
