name: pr-renders

# This builds the pull request's code, so it runs on `pull_request` with a read-only token and no
# secrets. That is what makes it safe for forks.
on: pull_request

permissions:
  contents: read

concurrency:
  group: pr-renders-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gallery:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: cargo build --locked
      - uses: ./
        with:
          railcheck: target/debug/railcheck
