([(while_statement) (for_statement) (do_statement)] @mistake (#never-ends? @mistake))
