([(return_statement) (break_statement) (continue_statement) (throw_statement)] @mistake (#never-reached? @mistake))
