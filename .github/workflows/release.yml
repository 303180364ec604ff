name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  # A run by hand builds everything, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: The tag, the crates and the changelog agree
        if: github.ref_type == 'tag'
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -qxF "version = \"$version\"" Cargo.toml
          grep -qxF "## $version" CHANGELOG.md
      - run: .ci/run --no-data

  build:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu that is offered, so that the command runs with an older C library.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install
      - name: Test the kernel and the encoders on this processor
        run: cargo test --locked -p features-hos -p features-neural
      - name: Build the command
        run: |
          cargo install --locked --path crates/cli --root staged
          staged/bin/bispec recipe speech-encoder
          cp README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE staged/bin
          mkdir dist
          tar -czf "dist/bispec-$TARGET.tar.gz" -C staged/bin .
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --manifest-path crates/python/Cargo.toml --out dist
          manylinux: "2_28"
          target: ${{ matrix.target }}
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          python -c "import bispec, numpy; assert len(bispec.extract(numpy.arange(8000) % 50, 8000, 'paper-entire')) == 13"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Publish, with this version's part of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { inside = $2 == version; next } inside' CHANGELOG.md > notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file notes.md
