([(method_invocation object: [(identifier) (array_access)] @object)
  (field_access object: [(identifier) (array_access)] @object)
  (array_access array: (identifier) @object)] @mistake
  (#is-null? @object))
