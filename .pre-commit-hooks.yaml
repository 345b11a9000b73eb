# For pre-commit and prek. Each entry does nothing where git-fix is not installed.
- id: git-fix-guard
  name: git fix guard
  entry: sh -c '! command -v git-fix >/dev/null || git-fix hook run pre-commit'
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
- id: git-fix-guard-prepare
  name: git fix guard
  entry: sh -c '! command -v git-fix >/dev/null || git-fix hook run prepare-commit-msg -- "$@"' sh
  language: system
  stages: [prepare-commit-msg]
  # Warnings and overrides are announced here, and a passing hook's output is otherwise hidden.
  verbose: true
  always_run: true
- id: git-fix-guard-message
  name: git fix guard
  entry: sh -c '! command -v git-fix >/dev/null || git-fix hook run commit-msg -- "$@"' sh
  language: system
  stages: [commit-msg]
  always_run: true
