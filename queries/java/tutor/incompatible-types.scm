((variable_declarator value: (_) @mistake) (#mismatches? @mistake))

((assignment_expression "=" right: (_) @mistake) (#mismatches? @mistake))

((return_statement (_) @mistake) (#mismatches? @mistake))
