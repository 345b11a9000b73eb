# How to run each coding agent without a terminal. The brief is on stdin, and in $GIT_FIX_BRIEF.
# A fixer may edit files and a judge only read them; no flag here bypasses permissions.
# `model` is added when the configuration names one.
claude:
  fixer: claude -p --permission-mode acceptEdits --output-format json
  judge: claude -p --disallowedTools Edit Write NotebookEdit --output-format json
  model: --model
codex:
  fixer: codex exec --sandbox workspace-write -
  judge: codex exec --sandbox read-only -
  model: --model
gemini:
  fixer: gemini --approval-mode auto_edit -p 'Do the task above.'
  judge: gemini --approval-mode default -p 'Do the task above.'
  model: --model
aider:
  fixer: aider --no-auto-commits --no-dirty-commits --no-gitignore --message-file "$GIT_FIX_BRIEF" ${GIT_FIX_FILE:+--file "$GIT_FIX_FILE"}
  judge: aider --dry-run --no-auto-commits --no-dirty-commits --no-gitignore --message-file "$GIT_FIX_BRIEF"
  model: --model
