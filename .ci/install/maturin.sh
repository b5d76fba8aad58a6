# shellcheck shell=bash
# Builds the wheel.
from_conda maturin --no-deps maturin=1.12
on_path "$TOOLS/maturin/bin/maturin"
