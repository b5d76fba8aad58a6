((assignment_expression left: (identifier) @subject "=" right: (identifier) @other) @mistake (#same-as? @subject "other"))
