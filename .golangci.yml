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
    # The folders stand in rows, as in docs/architecture.md, and each imports only its
    # own row and those below. A rule keeps one row from all the rows below it.
    depguard:
      rules:
        cli:
          files: ["!${base-path}/bench/serial/**", "${base-path}/{internal/engine,cluster,internal/hadoop,internal/task,mapstage,reducestage,internal/plan,split,spill,merge,bench,internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/cli, desc: it lies in a higher row}
        engine:
          files: ["${base-path}/{cluster,internal/hadoop,internal/task,mapstage,reducestage,internal/plan,split,spill,merge,bench,internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/engine, desc: it lies in a higher row}
        runners:
          files: ["${base-path}/{internal/task,mapstage,reducestage,internal/plan,split,spill,merge,bench,internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/cluster, desc: it lies in a higher row}
            - {pkg: mrx/internal/hadoop, desc: it lies in a higher row}
        task:
          files: ["${base-path}/{mapstage,reducestage,internal/plan,split,spill,merge,bench,internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/task, desc: it lies in a higher row}
        stages:
          files: ["${base-path}/{internal/plan,split,spill,merge,bench,internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/mapstage, desc: it lies in a higher row}
            - {pkg: mrx/reducestage, desc: it lies in a higher row}
        plan:
          files: ["${base-path}/{split,spill,merge,bench,internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/plan, desc: it lies in a higher row}
        data:
          files: ["${base-path}/{internal/logindex,internal/command,internal/output,internal/watch,internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/split, desc: it lies in a higher row}
            - {pkg: mrx/spill, desc: it lies in a higher row}
            - {pkg: mrx/merge, desc: it lies in a higher row}
            - {pkg: mrx/bench, desc: it lies in a higher row}
        services:
          files: ["${base-path}/{internal/lang,internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/logindex, desc: it lies in a higher row}
            - {pkg: mrx/internal/command, desc: it lies in a higher row}
            - {pkg: mrx/internal/output, desc: it lies in a higher row}
            - {pkg: mrx/internal/watch, desc: it lies in a higher row}
        lang:
          files: ["${base-path}/{internal/storage,internal/job,internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/lang, desc: it lies in a higher row}
        storage:
          files: ["${base-path}/{internal/value,internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/storage, desc: it lies in a higher row}
            - {pkg: mrx/internal/job, desc: it lies in a higher row}
        value:
          files: ["${base-path}/{internal/base}/**", "!$test"]
          deny:
            - {pkg: mrx/internal/value, desc: it lies in a higher row}
        testkit:
          files: ["$all", "!${base-path}/internal/testkit/**", "!${base-path}/internal/e2e/**", "!$test"]
          deny:
            - {pkg: mrx/internal/testkit, desc: it is only for tests}

formatters:
  enable: [gofmt]
