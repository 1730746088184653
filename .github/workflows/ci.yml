name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y tmux fuse3 zsh fish
      - if: runner.os == 'macOS'
        run: brew install tmux
      - run: cargo install --locked ripgrep --version '^15'
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --all-features --locked -- -D warnings
      - run: cargo test --workspace --locked --no-fail-fast
      - name: Run the tests that are too slow for Wine
        if: runner.os == 'Windows'
        run: cargo test --workspace --locked --no-fail-fast --tests -- --ignored

  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, so that the binary runs on the oldest glibc.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Rust and maturin
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          python -m pip install 'maturin>=1.17,<2'
      - run: scripts/package dist
      - run: scripts/try-packages dist
      - uses: actions/upload-artifact@v5
        with:
          name: everfind-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  # A draft, which a maintainer publishes.
  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - working-directory: dist
        run: |
          sha256sum everfind-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
