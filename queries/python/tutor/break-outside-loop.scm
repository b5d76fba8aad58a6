([(break_statement) (continue_statement)] @mistake (#not-inside? @mistake "for_statement" "while_statement"))
