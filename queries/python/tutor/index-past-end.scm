((subscript value: [(identifier) (attribute)] @sequence) @mistake (#past-end? @mistake))
