# A change in one file can break a reader in any other, so both hooks check the whole workspace.
- id: precedent
  name: precedent check
  description: Stops a commit that breaks a known consumer of an API. Builds Precedent with Cargo on first use.
  entry: precedent check
  language: rust
  pass_filenames: false
  always_run: true
- id: precedent-installed
  name: precedent check
  description: The same, with the precedent that is on the path.
  entry: precedent check
  language: system
  pass_filenames: false
  always_run: true
