# shellcheck shell=bash
# Checks the licences and sources of the crates that Precedent uses.
from_conda cargo-deny cargo-deny=0.19
on_path "$TOOLS/cargo-deny/bin/cargo-deny"
