((argument_list (keyword_argument) . [(identifier) (integer) (string) (call) (binary_operator)] @mistake))
