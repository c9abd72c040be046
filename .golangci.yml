version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - misspell
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Messages go to a terminal or a buffer, with nowhere left to report a failure.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Generated pools are this project's product, so they meet the same bar.
    generated: disable
    rules:
      - linters: [wastedassign]
        source: stands if the hook panics

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
