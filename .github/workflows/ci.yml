name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, scripts/check headers, scripts/embedded, scripts/portability]
    runs-on: ubuntu-latest
    container:
      image: debian:12 # fixes the versions of the linters
      options: --security-opt seccomp=unconfined # ThreadSanitizer runs without address randomisation
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.command == 'scripts/portability'
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: ${{ matrix.command }}
