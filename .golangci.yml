version: "2"

run:
  build-tags: [e2e, upgrade]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gosec
    - lll
    - misspell
    - noctx
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    lll:
      line-length: 150
    gosec:
      excludes:
        - G104 # errcheck does this, and knows which writers cannot fail.
        - G115 # Ports, tasks and counts come from Java ints and go back as such.
        - G204 # Running the programs that the admin or the test names is the job.
        - G301 # Folders under a Storm home must be readable by Storm's user.
        - G302
        - G304 # So is reading the files that they name.
        - G306
        - G702
        - G703
    gocritic:
      disabled-checks: [appendAssign]
    depguard:
      # The import directions in docs/architecture.md.
      rules:
        core:
          files: ["**/scheduler/**", "!$test"]
          list-mode: strict
          allow: [cmp, errors, fmt, hash/fnv, iter, maps, math, slices, strconv, strings, github.com/stormvane/stormvane/scheduler]
        layers:
          files: ["**/bridge/**", "**/optimizer/**", "!$test"]
          deny:
            - pkg: github.com/stormvane/stormvane/integration
        plugins:
          files: ["**/plugins/**", "!$test"]
          deny:
            - pkg: github.com/stormvane/stormvane/bridge
            - pkg: github.com/stormvane/stormvane/optimizer
            - pkg: github.com/stormvane/stormvane/nimbusclient
            - pkg: github.com/stormvane/stormvane/internal
            - pkg: github.com/stormvane/stormvane/integration
        nimbusclient:
          files: ["**/nimbusclient/**"]
          deny:
            - pkg: github.com/stormvane/stormvane/bridge
            - pkg: github.com/stormvane/stormvane/optimizer
            - pkg: github.com/stormvane/stormvane/integration
        optimizer:
          files: ["**/optimizer/**"]
          deny:
            - pkg: github.com/stormvane/stormvane/plugins
            - pkg: github.com/stormvane/stormvane/bridge
        bridge:
          files: ["**/bridge/**", "!$test"]
          deny:
            - pkg: github.com/stormvane/stormvane/optimizer
  exclusions:
    generated: lax
    rules:
      - path: _test\.go
        linters: [gosec]

formatters:
  enable: [gofmt]
