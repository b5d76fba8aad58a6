((call function: (identifier) @name) @mistake
  (#miscounts-arguments? @mistake)
  (#not-inside? @mistake "try_statement" "with_statement"))
