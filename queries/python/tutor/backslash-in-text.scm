((string) @mistake (#match? @mistake "^[\"'][A-Za-z]:\\\\Users"))
