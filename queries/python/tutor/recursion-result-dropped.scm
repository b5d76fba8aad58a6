((expression_statement (call) @mistake) (#drops-own-result? @mistake))
