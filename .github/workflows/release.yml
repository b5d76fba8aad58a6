name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "21"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95

      - name: Test
        # Without CI set, a test whose tool this runner lacks is skipped, and says so.
        run: env -u CI cargo test --locked

      - name: Build the wheel
        # On Linux, zig links against an old glibc, so that the program runs on old systems too.
        run: |
          if [ "$RUNNER_OS" = Linux ]; then
            pip install 'maturin[zig]>=1.9,<2'
            maturin build --release --out dist --zig --compatibility manylinux2014
          else
            pip install 'maturin>=1.9,<2'
            maturin build --release --out dist
          fi

      - name: Install the wheel and run the example outside the checkout
        run: |
          pip install dist/*.whl
          cp -R examples/campus "$RUNNER_TEMP/campus"
          precedent -C "$RUNNER_TEMP/campus" api analyze "Remove description from Course API" | grep POTENTIALLY_BREAKING

      - name: Build the .vsix around the same program
        working-directory: editors/vscode
        run: |
          npm ci
          PRECEDENT_BINARY=$(python -c 'import shutil; print(shutil.which("precedent"))') npm run package
          mv ./*.vsix ../../dist/

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --verify-tag
