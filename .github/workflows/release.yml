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
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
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
        if: runner.os != 'Linux'
        run: cargo install --locked --path crates/cli --root staged
      # On Linux, the command and the wheel are both built in a container, against a C library as old as 2.28.
      # It has a target folder of its own, since it runs as root and cannot use what the host has compiled.
      - name: Build the wheel, and on Linux the command
        uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --manifest-path crates/python/Cargo.toml --target-dir wheel-target --out wheels
          manylinux: "2_28"
          target: ${{ matrix.target }}
          before-script-linux: cargo install --locked --path crates/cli --target-dir wheel-target --root staged
      - name: Try the command, and pack it
        run: |
          staged/bin/bispec recipe speech-encoder
          mkdir packed dist
          cp staged/bin/* README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE packed
          tar -czf "dist/bispec-$TARGET.tar.gz" -C packed .
          cp wheels/*.whl dist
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
