((assignment left: (identifier) @name right: (_) @start) @mistake
  (#any-of? @start "0" "0.0" "1" "[]" "\"\"" "''")
  (#resets-a-total? @mistake))
