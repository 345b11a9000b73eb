# How to run each coding agent without a terminal. The brief is on stdin, and in $GIT_FIX_BRIEF.
# A fixer may edit files and a judge only read them. Nothing here bypasses permissions, or approves a command.
# `model` is added when the configuration names one.

# Checked against 2.1.358. `acceptEdits` approves `rm` and `sed`, and the user's own rules more, so it gets no shell.
claude:
  fixer: >-
    claude -p --permission-mode acceptEdits --tools Read,Grep,Glob,Edit,Write --strict-mcp-config
    --output-format json
  judge: >-
    claude -p --permission-mode dontAsk --tools Read,Grep,Glob --strict-mcp-config --output-format json
  model: --model

# Checked against 0.169.0. It runs commands in its sandbox. A reviewer other than the user could approve more.
codex:
  fixer: codex exec -c approvals_reviewer=user --sandbox workspace-write -
  judge: codex exec -c approvals_reviewer=user --sandbox read-only -
  model: --model

# Checked against 0.72.0. Unattended, it approves everything once it has left plan mode, so a policy forbids that.
gemini:
  fixer: >-
    gemini --approval-mode auto_edit --admin-policy "$GIT_FIX_POLICY" --output-format json -p 'Do the task above.'
  judge: >-
    gemini --approval-mode default --admin-policy "$GIT_FIX_POLICY" --output-format json -p 'Do the task above.'
  model: --model
  policy: |
    [[rule]]
    toolName = ["enter_plan_mode", "exit_plan_mode", "run_shell_command", "web_fetch"]
    decision = "deny"
    priority = 999

# Checked against 0.86.2. A blank line or the end of stdin is a yes to any question, so each question that leads to
# a command, an installation or a browser is turned off. It wraps its lines at $COLUMNS.
aider:
  fixer: >-
    COLUMNS=100000 BROWSER=true aider </dev/null --message-file "$GIT_FIX_BRIEF"
    ${GIT_FIX_FILE:+--file "$GIT_FIX_FILE"}
  judge: >-
    COLUMNS=100000 BROWSER=true aider </dev/null --message-file "$GIT_FIX_BRIEF"
    --chat-mode ask --dry-run --map-tokens 0
  both: >-
    --no-suggest-shell-commands --no-auto-lint --no-auto-test --no-detect-urls --no-check-update
    --no-show-release-notes --no-show-model-warnings --no-analytics --no-pretty --no-fancy-input --no-stream
    --no-auto-commits --no-dirty-commits --no-gitignore --no-restore-chat-history
    --chat-history-file /dev/null --input-history-file /dev/null
  model: --model
