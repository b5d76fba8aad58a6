# shellcheck shell=bash
# Linters for the Neovim plugin, the shell scripts and the release workflow.
from_conda lint lua-language-server=3.17 stylua=2.5 shellcheck=0.11 actionlint=1.7
on_path "$TOOLS"/lint/bin/{stylua,shellcheck,actionlint}
