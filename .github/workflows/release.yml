name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, name: linux-amd64 }
          - { runner: ubuntu-22.04-arm, name: linux-arm64 }
          - { runner: macos-14, name: darwin-arm64 }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: plimsoll-${{ matrix.name }}.tar.gz
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked --package plimsoll
      - run: target/release/plimsoll check --each examples/*/sound
      - name: Pack it with its plugin names
        run: |
          mkdir dist
          cp target/release/plimsoll LICENSE README.md dist
          ln -s plimsoll dist/oc-plimsoll
          ln -s plimsoll dist/kubectl-plimsoll
          tar -czf "$ARCHIVE" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ARCHIVE }}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum ./*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
