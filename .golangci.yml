version: "2"

run:
  build-tags: [services]

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, intrange, misspell, nolintlint, unconvert, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    errorlint:
      asserts: false
      comparison: false # io.EOF is never wrapped
    # Data moves one way, and so do imports; see docs/architecture.md.
    depguard:
      rules:
        cli:
          files: ["$all", "!**/main.go", "!$test"]
          deny:
            - {pkg: mrx/internal/cli, desc: only main.go imports the command line}
        cluster:
          files: ["$all", "!**/cluster/**", "!**/internal/cli/**", "!$test"]
          deny:
            - {pkg: mrx/cluster, desc: only the command line imports the scheduler}
        stages:
          files: ["**/split/**", "**/spill/**", "**/merge/**", "**/bench/**", "**/mapstage/**", "**/reducestage/**", "!$test"]
          deny:
            - {pkg: mrx/mapstage, desc: the stages meet only in the worker}
            - {pkg: mrx/reducestage, desc: the stages meet only in the worker}
        front:
          files: ["**/split/**", "**/spill/**", "**/bench/**", "!$test"]
          deny:
            - {pkg: mrx/merge, desc: merging comes later}
            - {pkg: mrx/spill, desc: spilling comes later}

formatters:
  enable: [gofmt]
