# shellcheck shell=bash
# Python's debug adapter, for the test of failures in a debug session.
[ -d "$TOOLS/debugpy" ] || python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --target "$TOOLS/debugpy" 'debugpy==1.8.*'
export DEBUGPY=$TOOLS/debugpy/debugpy
