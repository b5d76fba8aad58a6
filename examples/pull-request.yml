# A GitHub Actions workflow for the repository of an API. Copy it into .github/workflows/ and fill in the two names.
name: API contracts
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: api
          fetch-depth: 0
      # One such step for each consumer. Manifests that are committed beside the API need none, and no link.
      - uses: actions/checkout@v4
        with:
          repository: YOUR-TEAM/e-learning
          path: e-learning
          token: ${{ secrets.CONSUMERS_TOKEN }}
      - uses: PRECEDENT-OWNER/precedent@main
      - working-directory: api
        run: |
          precedent api link ..
          precedent check --base "origin/$GITHUB_BASE_REF" --format github
