# shellcheck shell=bash
# VS Code as code-server, a browser to show it, and the extension's packages.
from_conda code-server code-server=4.114.0
from_apt chromium fonts-dejavu-core
export CODE_SERVER=$TOOLS/code-server
if [ ! "$CI_FOLDER/../editors/vscode/node_modules" -nt "$CI_FOLDER/../editors/vscode/package-lock.json" ]; then
  npm --prefix "$CI_FOLDER/../editors/vscode" ci --ignore-scripts --no-audit --no-fund --silent
fi
