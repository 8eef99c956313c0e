name: release

# A tag such as v0.1.0 publishes a GitHub release, the wheels and the crates.
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the version
        run: '[[ $(cargo pkgid) == *[#@]"${GITHUB_REF_NAME#v}" ]]'
      - run: .ci/run

  build:
    needs: checks
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: python scripts/third_party_licenses >LICENSE-THIRD-PARTY
        shell: bash
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out wheels
      - name: Archive the wheel's binary
        shell: bash
        run: |
          python -m zipfile -e wheels/*.whl unpacked
          mkdir archives railcheck
          install -m 755 unpacked/*.data/scripts/* railcheck
          cp -R unpacked/*.dist-info/licenses/. railcheck
          tar -czf "archives/railcheck-$GITHUB_REF_NAME-$TARGET.tar.gz" railcheck
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            wheels
            archives

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md archives/* wheels/*.whl
        env:
          GH_TOKEN: ${{ github.token }}
