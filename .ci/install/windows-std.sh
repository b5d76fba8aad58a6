# shellcheck shell=bash
# Rust's standard library for Windows, which must be of the compiler's own version.
from_conda windows-std --no-deps "rust-std-x86_64-pc-windows-msvc=$(rustc --version | cut -d' ' -f2)"
