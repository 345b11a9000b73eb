# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_git_fix_global_optspecs
    string join \n json color= repo= h/help V/version
end

function __fish_git_fix_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_git_fix_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_git_fix_using_subcommand
    set -l cmd (__fish_git_fix_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c git-fix -n "__fish_git_fix_needs_command" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_needs_command" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_needs_command" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_needs_command" -s V -l version -d 'Print version'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "lint" -d 'Fix what the linters can, as one tested commit for each rule'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "walk" -d 'Fix findings one at a time, each as a tested commit'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "apply" -d 'Commit what a codemod changes, less what breaks a test'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "list" -d 'List findings and what became of them'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "show" -d 'Show a finding, with each attempt\'s diff and output'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "skip" -d 'Close a finding without fixing it'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "defer" -d 'Put a finding off until a later walk'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "reopen" -d 'Make a finding pending again'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "check" -d 'Fail while a critical finding is open, or a new one'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "log" -d 'Show every decision, attempt and override, newest first'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "summary" -d 'Print the last lint, walk or apply as Markdown'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "one" -d 'Test and commit one fix to one file'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "bug" -d 'Have a fixer mend a bug, in the specification or the code'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "pass" -d 'Answer a pull request\'s review in one commit'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "publish" -d 'Commit exactly the named files'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "claim" -d 'Record that this writer wrote some files'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "hook" -d 'Install or inspect the guard against unscoped commits'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "status" -d 'Show what is running, what is held and what is open'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "recover" -d 'Put back what an interrupted run left'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "undo" -d 'Take back the last run, or one finding\'s commit'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "demo" -d 'Make a small repository and walk it'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "init" -d 'Write a configuration for this project'
complete -c git-fix -n "__fish_git_fix_needs_command" -f -a "setup" -d 'Install the manual and the shell completions'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l from -d 'Run this linter [default: the configured sources, or the project\'s own]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l wip -d 'Your work: `stash` (default), `isolate`, `keep`, `refuse`' -r -f -a "stash\t'Set it aside and put it back afterwards'
isolate\t'Leave it alone, and run the gates in a worktree'
keep\t'Leave it in place, where the gates see it'
refuse\t'Do not start while there is any'"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l severity -d 'Only this severity and above' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l rule -d 'Only rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l path -d 'Only files that match, or lie in a folder that does' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l exclude-path -d 'Not files that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l exclude-severity -d 'Not this severity' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l exclude-rule -d 'Not rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l id -d 'Only this finding' -r -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l goal -d 'The aim of an audit; critical and high findings that block it go first' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l limit -d 'At most N findings' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l test -d 'Test with CMD, in place of the configured gates' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l strategy -d 'With --absorb or --fixup: test `each` rewritten commit, or as a `batch` (default)' -r -f -a "each\t'One test run for each commit'
batch\t'Test many commits at once, and search for the bad ones only on a failure'"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l branch -d 'Work on this branch, creating it if needed' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l since -d 'Take what was introduced since REF [default: the default branch]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l all -d 'Fix everything, also what is older than this branch'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s y -l yes -d 'Go ahead without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l unsafe -d 'Take unsafe suggestions too'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s n -l dry-run -d 'Show the plan and the first round\'s diffs, and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-test -d 'Run no gates; the commits say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-cache -d 'Run the gates even on a tree that passed earlier in this run'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l check-reach -d 'Break each file once; fixes in one that no gate notices say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l absorb -d 'Rewrite the branch, so that each fix is part of the commit that caused its finding'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l fixup -d 'Make fixup! commits for those commits, and rewrite nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l worktree -d 'Work in a linked worktree on a fix/... branch, and leave this checkout untouched'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand lint" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l from -d 'Run a linter and walk its output' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l rounds -d 'With a linter, walk at most N times, running it again in between [default: ask, or while a suggestion is untried]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l feature -d 'Fix the review of a feature under docs/specs' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l strategy -d 'A test run for `each` commit, or for a `batch`' -r -f -a "each\t'One test run for each commit'
batch\t'Test many commits at once, and search for the bad ones only on a failure'"
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -s j -l jobs -d 'Run N fixers at once, or test the next N suggestions at once, in linked worktrees' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l group -d 'Make one commit for each `rule` or `file`' -r -f -a "rule\t'One commit for each rule'
file\t'One commit for each file'"
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l wip -d 'Your work: `stash` (default), `isolate`, `keep`, `refuse`' -r -f -a "stash\t'Set it aside and put it back afterwards'
isolate\t'Leave it alone, and run the gates in a worktree'
keep\t'Leave it in place, where the gates see it'
refuse\t'Do not start while there is any'"
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l test -d 'Test with CMD, in place of the configured gates' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l fixer -d 'What edits: a command, claude, codex, gemini or aider' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l judge -d 'A command or preset that must approve each tested diff but a linter\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l panel -d 'The judges that the configuration lists under this name' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l attempts -d 'How often the fixer may try, from 1 to 5 [default: 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l allow -d 'Let the fixer change these files too' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l allow-protected -d 'Let fixes change these protected files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l allow-test-edits -d 'Let fixes change the existing tests in these files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l budget -d 'Start no more fixers or judges once they have cost this many dollars' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l branch -d 'Work on this branch, creating it if needed' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l since -d 'Only what this branch introduced since REF' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l severity -d 'Only this severity and above' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l rule -d 'Only rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l path -d 'Only files that match, or lie in a folder that does' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l exclude-path -d 'Not files that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l exclude-severity -d 'Not this severity' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l exclude-rule -d 'Not rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l id -d 'Only this finding' -r -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l goal -d 'The aim of an audit; critical and high findings that block it go first' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l limit -d 'At most N findings' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l pr -d 'Take the review threads of this pull request, or of the current branch\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l author -d 'Only threads that this account opened' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l trust -d 'Unattended, also take this outsider\'s threads and replies; testing a suggestion runs their code' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l writer -d 'With --abort, end the walk of this writer, who is gone; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -s m -l message -d 'The reason for --skip or --defer' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l report -d 'The same as REPORT' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l write-report -d 'Write statuses and a fix log to any Markdown report'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l no-write-report -d 'Leave the report as it is'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l unsafe -d 'With --yes or --dry-run, take unsafe suggestions too'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -s n -l dry-run -d 'Show the diffs and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l no-test -d 'Run no gates; the commits say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l no-cache -d 'Run the gates even on a tree that passed earlier in this run'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l check-reach -d 'Break each file once; fixes in one that no gate notices say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l worktree -d 'Work in a linked worktree on a fix/... branch, and leave this checkout untouched'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l absorb -d 'Rewrite the branch, so that each fix is part of the commit that caused its finding'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l fixup -d 'Make fixup! commits for those commits, and rewrite nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l all -d 'With --absorb or --fixup, also fix what is older than this branch'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l prove -d 'Have the fixer write a failing test first, and commit it with the fix'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l step -d 'Stop at each finding and return to the shell'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l agent -d 'Hold edits to a fixer\'s policy, let them try again, and keep the JSON short [default: in a coding agent]'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l continue -d 'Test and commit the edit, with any files after `--`, and go on'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l accept -d 'Test and commit the report\'s suggestion, and go on'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l skip -d 'Skip the current finding and go on'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l defer -d 'Defer the current finding and go on'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l abort -d 'End the paused walk; its commits and your edits stay'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -s y -l yes -d 'Apply every safe suggestion without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand walk" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s m -l message -d 'The subject, needed unless -n; more are paragraphs' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l wip -d 'Your work: `stash` (default), `isolate`, `keep`, `refuse`' -r -f -a "stash\t'Set it aside and put it back afterwards'
isolate\t'Leave it alone, and run the gates in a worktree'
keep\t'Leave it in place, where the gates see it'
refuse\t'Do not start while there is any'"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l path -d 'Only files that match, or lie in a folder that does' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l exclude-path -d 'Not files that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l test -d 'Test with CMD, in place of the configured gates' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l branch -d 'Work on this branch, creating it if needed' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s y -l yes -d 'Go ahead without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s n -l dry-run -d 'Print the diff and change nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l any-exit -d 'Take the command\'s change whatever its exit code'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-test -d 'Run no gates; the commits say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-cache -d 'Run the gates even on a tree that passed earlier in this run'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l check-reach -d 'Break each file once; fixes in one that no gate notices say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l worktree -d 'Work in a linked worktree on a fix/... branch, and leave this checkout untouched'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand apply" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l from -d 'Run a linter and read its output' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l since -d 'Only what this branch introduced since REF' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l severity -d 'Only this severity and above' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l rule -d 'Only rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l path -d 'Only files that match, or lie in a folder that does' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l exclude-path -d 'Not files that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l exclude-severity -d 'Not this severity' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l exclude-rule -d 'Not rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l id -d 'Only this finding' -r -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l goal -d 'The aim of an audit; critical and high findings that block it go first' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l limit -d 'At most N findings' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l status -d 'Only what is pending, fixed, skipped, deferred or open, or deferred for a reason such as regression' -r -f -a "pending\t''
fixed\t''
skipped\t''
deferred\t''
open\t''
user\t''
regression\t''
stale\t''
wip-conflict\t''
policy\t''
declined\t''
escalated\t''
error\t''
not-reproduced\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l format -d 'Export the outcome' -r -f -a "sarif\t'SARIF 2.1.0, in which fixed findings are absent and skipped ones suppressed'
markdown\t'A table'
ids\t'Only the ids, one on each line'"
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand show" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -s m -l message -d 'The reason, for the log' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand skip" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -s m -l message -d 'The reason, for the log' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand defer" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -s m -l message -d 'The reason, for the log' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand reopen" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l from -d 'Run a linter and read its output' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l since -d 'Only what this branch introduced since REF' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l rule -d 'Only rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l path -d 'Only files that match, or lie in a folder that does' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l exclude-path -d 'Not files that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l exclude-severity -d 'Not this severity' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l exclude-rule -d 'Not rules that match' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l id -d 'Only this finding' -r -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l goal -d 'The aim of an audit; critical and high findings that block it go first' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l limit -d 'At most N findings' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l status -d 'Only what is pending, fixed, skipped, deferred or open, or deferred for a reason such as regression' -r -f -a "pending\t''
fixed\t''
skipped\t''
deferred\t''
open\t''
user\t''
regression\t''
stale\t''
wip-conflict\t''
policy\t''
declined\t''
escalated\t''
error\t''
not-reproduced\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l severity -d 'Fail from this severity on [default: critical, or with --since any]' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -s n -l limit -d 'At most N entries' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand log" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand summary" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand summary" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand summary" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand summary" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -s m -l message -d 'What is wrong; it becomes the subject' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l error -d 'The error for the fixer to work from; `-` is stdin' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l transcript -d 'Take the error from the end of an agent\'s JSONL transcript' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l context -d 'How many of its turns, besides the tool result with the error: 1 to 20, or `all` [default: 1]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l expect-pass -d 'A test that must go from red to green' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l test -d 'Test with CMD, in place of the configured gates' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l fixer -d 'What edits: a command, claude, codex, gemini or aider' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l judge -d 'A command or preset that must approve each tested diff but a linter\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l panel -d 'The judges that the configuration lists under this name' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l allow -d 'Let the fixer change these files too' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l allow-protected -d 'Let fixes change these protected files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l allow-test-edits -d 'Let fixes change the existing tests in these files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l budget -d 'Start no more fixers or judges once they have cost this many dollars' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l branch -d 'Work on this branch, creating it if needed' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l attempts -d 'How often the fixer may try, from 1 to 5 [default: 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l wip -d 'Your other work: `keep` (default) or `isolate`' -r -f -a "stash\t'Set it aside and put it back afterwards'
isolate\t'Leave it alone, and run the gates in a worktree'
keep\t'Leave it in place, where the gates see it'
refuse\t'Do not start while there is any'"
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l override-judges -d 'Commit although the judges have rejected the fix twice; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -s y -l yes -d 'Go ahead without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l no-test -d 'Run no gates; the commits say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l no-cache -d 'Run the gates even on a tree that passed earlier in this run'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l check-reach -d 'Break each file once; fixes in one that no gate notices say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l worktree -d 'Work in a linked worktree on a fix/... branch, and leave this checkout untouched'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand one" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l file -d 'A file that the bug shows in' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l path -d 'The folder that it is in [default: the current one]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l error -d 'The error that it gives; `-` is stdin' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l expected -d 'What should happen' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l actual -d 'What happens instead' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l resolve -d 'What to do if it is unclear which layer is wrong [default: ask]' -r -f -a "both\t'Change the specification and the code'
spec\t'Change the specification'
not-a-bug\t'Close it'"
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l wip -d 'Your work: `stash` (default), `isolate`, `keep`, `refuse`' -r -f -a "stash\t'Set it aside and put it back afterwards'
isolate\t'Leave it alone, and run the gates in a worktree'
keep\t'Leave it in place, where the gates see it'
refuse\t'Do not start while there is any'"
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l test -d 'Test with CMD, in place of the configured gates' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l fixer -d 'What edits: a command, claude, codex, gemini or aider' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l judge -d 'A command or preset that must approve each tested diff but a linter\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l panel -d 'The judges that the configuration lists under this name' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l attempts -d 'How often the fixer may try, from 1 to 5 [default: 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l allow -d 'Let the fixer change these files too' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l allow-protected -d 'Let fixes change these protected files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l allow-test-edits -d 'Let fixes change the existing tests in these files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l budget -d 'Start no more fixers or judges once they have cost this many dollars' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l branch -d 'Work on this branch, creating it if needed' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l brief -d 'Print the fixer\'s brief and stop'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l approve-spec -d 'Approve a change to the requirements or the constraints; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -s y -l yes -d 'Go ahead without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l no-test -d 'Run no gates; the commits say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l no-cache -d 'Run the gates even on a tree that passed earlier in this run'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l check-reach -d 'Break each file once; fixes in one that no gate notices say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l worktree -d 'Work in a linked worktree on a fix/... branch, and leave this checkout untouched'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand bug" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "begin" -d 'Open a pass, and hand over the threads'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "run" -d 'Open a pass, and answer it with suggestions and a fixer'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "answer" -d 'Put the reply to a thread in the manifest'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "block" -d 'Put in the manifest that the review cannot be answered'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "verify" -d 'List every violation, each with its remedy'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "export" -d 'Pack the commit and the manifest for another job'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "finish" -d 'Verify, push, and post the replies and a summary'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and not __fish_seen_subcommand_from begin run answer block verify export finish abort" -f -a "abort" -d 'Close the pass, and keep the work'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l fixer -d 'The command or preset that picks the threads for --goal' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l threads -d 'Review threads saved as JSON; `-` is stdin' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l id -d 'Only this thread, even if it was answered before' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l goal -d 'Only the threads that the fixer finds this to refer to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l pr -d 'Take the review threads of this pull request, or of the current branch\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l author -d 'Only threads that this account opened' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l trust -d 'Unattended, also take this outsider\'s threads and replies; testing a suggestion runs their code' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from begin" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -s m -l message -d 'The commit\'s subject [default: the fixer\'s]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l threads -d 'Review threads saved as JSON; `-` is stdin' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l id -d 'Only this thread, even if it was answered before' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l goal -d 'Only the threads that the fixer finds this to refer to' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l pr -d 'Take the review threads of this pull request, or of the current branch\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l author -d 'Only threads that this account opened' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l trust -d 'Unattended, also take this outsider\'s threads and replies; testing a suggestion runs their code' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l wip -d 'Your work: `stash` (default), `isolate`, `keep`, `refuse`' -r -f -a "stash\t'Set it aside and put it back afterwards'
isolate\t'Leave it alone, and run the gates in a worktree'
keep\t'Leave it in place, where the gates see it'
refuse\t'Do not start while there is any'"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l test -d 'Test with CMD, in place of the configured gates' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l fixer -d 'What edits: a command, claude, codex, gemini or aider' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l judge -d 'A command or preset that must approve each tested diff but a linter\'s' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l panel -d 'The judges that the configuration lists under this name' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l attempts -d 'How often the fixer may try, from 1 to 5 [default: 3]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l allow -d 'Let the fixer change these files too' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l allow-test-edits -d 'Let fixes change the existing tests in these files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l budget -d 'Start no more fixers or judges once they have cost this many dollars' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l branch -d 'Work on this branch, creating it if needed' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l allow-protected -d 'Let fixes change these protected files; this is logged' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l no-test -d 'Run no gates; the commits say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l no-cache -d 'Run the gates even on a tree that passed earlier in this run'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l check-reach -d 'Break each file once; fixes in one that no gate notices say that they are untested'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l worktree -d 'Work in a linked worktree on a fix/... branch, and leave this checkout untouched'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -s y -l yes -d 'Go ahead without asking'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -s m -l message -d 'The reply' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -l no-change -d 'The pass\'s commit holds nothing for this thread'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from answer" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from block" -s m -l message -d 'Why, and what should happen next' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from block" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from block" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from block" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from block" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from block" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l start -d 'Check from this commit on, with no stored state' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l expect-branch -d 'With --start, the branch that must be checked out' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l threads -d 'With --start, the threads that were handed over' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l pr -d 'The pull request [default: the pass\'s]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l policy-from -d 'Take the rules from this ref [default: the pull request\'s target branch, or the start]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l start -d 'Check from this commit on, with no stored state' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l expect-branch -d 'With --start, the branch that must be checked out' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l threads -d 'With --start, the threads that were handed over' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l pr -d 'The pull request [default: the pass\'s]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l policy-from -d 'Take the rules from this ref [default: the pull request\'s target branch, or the start]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l import -d 'Finish an exported pass, trusting nothing in it' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l start -d 'Check from this commit on, with no stored state' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l expect-branch -d 'With --start, the branch that must be checked out' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l threads -d 'With --start, the threads that were handed over' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l pr -d 'The pull request [default: the pass\'s]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l policy-from -d 'Take the rules from this ref [default: the pull request\'s target branch, or the start]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l push -d 'Push the commit, fast-forward only'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -s n -l dry-run -d 'Print what would be pushed and posted'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from finish" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from abort" -l manifest -d 'The manifest [default: one in the git dir]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from abort" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from abort" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from abort" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand pass; and __fish_seen_subcommand_from abort" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s S -l gpg-sign -d 'Sign the commit, with this key or the configured one' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l pathspec-from-file -d 'Read the files from here, one on a line; `-` is stdin' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l lines -d 'Commit only the changes that touch these lines of one file; may be repeated' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s m -l message -d 'The message; each further one is a paragraph' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s F -l file -d 'Take the message from a file; `-` is stdin' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s C -l reuse-message -d 'Take the message and the author from a commit' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s c -l reedit-message -d 'The same, and edit the message' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l fixup -d 'Make a commit that `git rebase --autosquash` folds into COMMIT; `amend:COMMIT` replaces its message too, and `reword:COMMIT` only that' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l squash -d 'The same, and add this message to that of COMMIT' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s t -l template -d 'Start the editor with this file [default: as commit.template says]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l cleanup -d 'How to tidy the message [default: as commit.cleanup says]' -r -f -a "strip\t''
whitespace\t''
verbatim\t''
scissors\t''
default\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l trailer -d 'Add a trailer' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l author -d 'The author, as `Name <email>` or a part of an earlier author\'s name' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l date -d 'The author\'s date' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l amend -d 'Replace the last commit; this works at a rebase\'s `edit` stop too'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l allow-empty -d 'Commit even if no file has changed'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l no-verify -l no-hooks -d 'Skip the repository\'s pre-commit and commit-msg hooks, but not the guard; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l no-gpg-sign -d 'Do not sign, whatever commit.gpgSign says'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s n -l dry-run -d 'Show what would be committed'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s q -l quiet -d 'Do not print the summary of the commit'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l pathspec-file-nul -d 'In that list, a NUL ends each name'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l claimed -d 'Commit the files that this writer has claimed'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l staged -d 'Commit the staged version of the files'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s p -l patch -d 'Pick hunks at git\'s prompt'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s f -l force -d 'Allow ignored files, and half of a rename'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s a -l all -d 'Refused, with a command that names the files'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s o -l only -d 'What publish always does'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s e -l edit -d 'Edit the message, wherever it comes from'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l no-edit -d 'Take the message as it is'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s v -l verbose -d 'Show the diff in the editor; twice, the unstaged changes too'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l no-verbose -d 'Show no diff, whatever commit.verbose says'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l no-status -d 'Show no list of files in the editor'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s s -l signoff -d 'Add a Signed-off-by trailer'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l reset-author -d 'With --amend, -C or -c, make yourself the author, now'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand publish" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l writer -d 'Act for this writer [default: $GIT_FIX_WRITER, or a coding agent\'s session]' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l list -d 'Show the live claims'
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l release -d 'Give up the claims on these files, or all of the writer\'s'
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l stdin -d 'Take the file from an agent\'s edit-hook JSON on stdin'
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand claim" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -f -a "install" -d 'Add the guard to this clone; hooks that are there keep running'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -f -a "uninstall" -d 'Remove the guard, and put earlier hooks back'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -f -a "status" -d 'Say which protections are live, and name the gaps'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall status run" -f -a "run" -d 'Check the commit that is being made; for hooks and hook managers'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -l scope -d 'Which commits it accepts [default: as configured; else it asks, or takes paths]' -r -f -a "paths\t'Commits that name their paths, without a file that only another writer claimed'
shared\t'As `paths` for anyone with a writer id, and for all while another writer has claims'
publish\t'Only the commits of git fix itself'
claims\t'Any commit without a file that only another writer claimed'
warn\t'Any commit, with a warning where `paths` would refuse'
off\t'Any commit'"
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -l require-worktree -d 'Allow commits only in linked worktrees'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -l no-require-worktree -d 'Allow commits in the primary checkout again'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from install" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from status" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from status" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from status" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from run" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from run" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from run" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand hook; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand status" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand status" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand status" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand status" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand recover" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand recover" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand recover" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand recover" -s h -l help -d 'Print help'
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l report -d 'A report to read; `-` is stdin [default: the last one walked]' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l input-format -d 'Read reports in this format instead of recognising it' -r
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l no-hooks -d 'Skip the repository\'s hooks; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l allow-out-of-tree -d 'Commit in the primary checkout despite guard.require-worktree; this is logged'
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand demo" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand demo" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand demo" -s i -l interactive -d 'Ask about each finding'
complete -c git-fix -n "__fish_git_fix_using_subcommand demo" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand demo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand init" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand init" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand init" -s n -l dry-run -d 'Print the file and write nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand init" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l prefix -d 'Put everything under DIR/share, as a package does' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l color -d 'When to use colour [default: as color.ui says]' -r -f -a "auto\t''
always\t''
never\t''"
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l repo -d 'Work on the repository at DIR; file paths then start at its root' -r -F
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -s n -l dry-run -d 'List the files and write nothing'
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -l json -d 'Print the result as one JSON object'
complete -c git-fix -n "__fish_git_fix_using_subcommand setup" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c git-fix -n '__fish_git_fix_using_subcommand show' -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n '__fish_git_fix_using_subcommand skip' -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n '__fish_git_fix_using_subcommand defer' -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n '__fish_git_fix_using_subcommand reopen' -f -a '(git-fix list --format ids 2>/dev/null)'
complete -c git-fix -n '__fish_git_fix_using_subcommand undo' -f -a '(git-fix list --format ids 2>/dev/null)'
# Fish 3.6.0 does not hand `git fix` over to the completions of `git-fix` by itself.
complete -c git -f -n '__fish_git_using_command fix' -a '(__fish_git_complete_custom_command fix)'
