# shellcheck shell=bash
# Rust's standard library for macOS, with a compiler of its version: conda-forge has none for the project's own.
from_conda macos-rust --no-deps rust=1.96.0 rust-std-x86_64-unknown-linux-gnu=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
