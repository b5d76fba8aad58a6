((print_statement . argument: (_)) @mistake
  (#not-match? @mistake "^print\\s*[-+*(\\[]"))
