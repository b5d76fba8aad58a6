((return_statement (string (string_content) @word) @mistake) (#any-of? @word "True" "False"))
