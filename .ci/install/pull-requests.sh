# shellcheck shell=bash
# pre-commit, and a validator with the SARIF 2.1.0 schema as Microsoft publishes it.
from_conda pull-requests python=3.12 pre-commit jsonschema rfc3986-validator
on_path "$TOOLS"/pull-requests/bin/{pre-commit,jsonschema}
export SARIF_SCHEMA=$TOOLS/sarif-2.1.0.json
if [ ! -s "$SARIF_SCHEMA" ]; then
  (cd "$TOOLS" && tar -xzOf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" --wildcards '*/sarif-2.1.0*.json' >"$SARIF_SCHEMA")
fi
