name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  long:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        part: [browser, tools, sweeps, install]
    env:
      CHROMIUM: /usr/bin/google-chrome
      FIREFOX: firefox
      PART: ${{ matrix.part }}
      RAILCHECK_FUZZ_CASES: 200000
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.part }}
      - run: scripts/test_long "$PART"
