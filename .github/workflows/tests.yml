name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11", pip: --constraint constraints.txt}
          # What a user gets today: the newest torch, and the newest of everything else.
          - {os: ubuntu-latest, python: "3.13"}
          # Only the Linux runner has a Chrome on PATH.
          - {os: windows-latest, python: "3.11", pip: --constraint constraints.txt, pytest: --ignore tests/browser}
          - {os: macos-latest, python: "3.13", pip: --constraint constraints.txt, pytest: --ignore tests/browser}
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ${{ matrix.pip }} --editable ".[dev]"
      - run: python -m causal_core.jobs.warm_up
      - run: python -m pytest ${{ matrix.pytest }}
