# shellcheck shell=bash
# The oldest Neovim that the plugin supports.
from_conda nvim nvim=0.11
on_path "$TOOLS/nvim/bin/nvim"
