_git_fix_words() {
    local i cur prev opts cmd
    COMPREPLY=()
    if [[ "${BASH_VERSINFO[0]}" -ge 4 ]]; then
        cur="$2"
    else
        cur="${COMP_WORDS[COMP_CWORD]}"
    fi
    prev="$3"
    cmd=""
    opts=""

    for i in "${COMP_WORDS[@]:0:COMP_CWORD}"
    do
        case "${cmd},${i}" in
            ",$1")
                cmd="git_fix_words"
                ;;
            git_fix_words,apply)
                cmd="git_fix_words__subcmd__apply"
                ;;
            git_fix_words,bug)
                cmd="git_fix_words__subcmd__bug"
                ;;
            git_fix_words,check)
                cmd="git_fix_words__subcmd__check"
                ;;
            git_fix_words,claim)
                cmd="git_fix_words__subcmd__claim"
                ;;
            git_fix_words,defer)
                cmd="git_fix_words__subcmd__defer"
                ;;
            git_fix_words,demo)
                cmd="git_fix_words__subcmd__demo"
                ;;
            git_fix_words,hook)
                cmd="git_fix_words__subcmd__hook"
                ;;
            git_fix_words,init)
                cmd="git_fix_words__subcmd__init"
                ;;
            git_fix_words,lint)
                cmd="git_fix_words__subcmd__lint"
                ;;
            git_fix_words,list)
                cmd="git_fix_words__subcmd__list"
                ;;
            git_fix_words,log)
                cmd="git_fix_words__subcmd__log"
                ;;
            git_fix_words,one)
                cmd="git_fix_words__subcmd__one"
                ;;
            git_fix_words,pass)
                cmd="git_fix_words__subcmd__pass"
                ;;
            git_fix_words,publish)
                cmd="git_fix_words__subcmd__publish"
                ;;
            git_fix_words,recover)
                cmd="git_fix_words__subcmd__recover"
                ;;
            git_fix_words,reopen)
                cmd="git_fix_words__subcmd__reopen"
                ;;
            git_fix_words,setup)
                cmd="git_fix_words__subcmd__setup"
                ;;
            git_fix_words,show)
                cmd="git_fix_words__subcmd__show"
                ;;
            git_fix_words,skip)
                cmd="git_fix_words__subcmd__skip"
                ;;
            git_fix_words,status)
                cmd="git_fix_words__subcmd__status"
                ;;
            git_fix_words,summary)
                cmd="git_fix_words__subcmd__summary"
                ;;
            git_fix_words,undo)
                cmd="git_fix_words__subcmd__undo"
                ;;
            git_fix_words,walk)
                cmd="git_fix_words__subcmd__walk"
                ;;
            git_fix_words__subcmd__hook,install)
                cmd="git_fix_words__subcmd__hook__subcmd__install"
                ;;
            git_fix_words__subcmd__hook,run)
                cmd="git_fix_words__subcmd__hook__subcmd__run"
                ;;
            git_fix_words__subcmd__hook,status)
                cmd="git_fix_words__subcmd__hook__subcmd__status"
                ;;
            git_fix_words__subcmd__hook,uninstall)
                cmd="git_fix_words__subcmd__hook__subcmd__uninstall"
                ;;
            git_fix_words__subcmd__pass,abort)
                cmd="git_fix_words__subcmd__pass__subcmd__abort"
                ;;
            git_fix_words__subcmd__pass,answer)
                cmd="git_fix_words__subcmd__pass__subcmd__answer"
                ;;
            git_fix_words__subcmd__pass,begin)
                cmd="git_fix_words__subcmd__pass__subcmd__begin"
                ;;
            git_fix_words__subcmd__pass,block)
                cmd="git_fix_words__subcmd__pass__subcmd__block"
                ;;
            git_fix_words__subcmd__pass,export)
                cmd="git_fix_words__subcmd__pass__subcmd__export"
                ;;
            git_fix_words__subcmd__pass,finish)
                cmd="git_fix_words__subcmd__pass__subcmd__finish"
                ;;
            git_fix_words__subcmd__pass,run)
                cmd="git_fix_words__subcmd__pass__subcmd__run"
                ;;
            git_fix_words__subcmd__pass,verify)
                cmd="git_fix_words__subcmd__pass__subcmd__verify"
                ;;
            *)
                ;;
        esac
    done

    case "${cmd}" in
        git_fix_words)
            opts="-h -V --json --color --repo --help --version lint walk apply list show skip defer reopen check log summary one bug pass publish claim hook status recover undo demo init setup"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 1 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__apply)
            opts="-m -y -n -h --message --yes --dry-run --any-exit --wip --path --exclude-path --test --no-test --no-cache --check-reach --no-hooks --allow-out-of-tree --branch --worktree --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --wip)
                    COMPREPLY=($(compgen -W "stash isolate keep refuse" -- "${cur}"))
                    return 0
                    ;;
                --path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-path)
                    COMPREPLY=()
                    return 0
                    ;;
                --test)
                    COMPREPLY=()
                    return 0
                    ;;
                --branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__bug)
            opts="-y -h --file --path --error --expected --actual --brief --approve-spec --resolve --yes --wip --test --no-test --no-cache --check-reach --fixer --judge --panel --attempts --allow --allow-protected --allow-test-edits --budget --no-hooks --allow-out-of-tree --branch --worktree --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --file)
                    COMPREPLY=()
                    return 0
                    ;;
                --path)
                    COMPREPLY=()
                    return 0
                    ;;
                --error)
                    COMPREPLY=()
                    return 0
                    ;;
                --expected)
                    COMPREPLY=()
                    return 0
                    ;;
                --actual)
                    COMPREPLY=()
                    return 0
                    ;;
                --resolve)
                    COMPREPLY=($(compgen -W "both spec not-a-bug" -- "${cur}"))
                    return 0
                    ;;
                --wip)
                    COMPREPLY=($(compgen -W "stash isolate keep refuse" -- "${cur}"))
                    return 0
                    ;;
                --test)
                    COMPREPLY=()
                    return 0
                    ;;
                --fixer)
                    COMPREPLY=()
                    return 0
                    ;;
                --judge)
                    COMPREPLY=()
                    return 0
                    ;;
                --panel)
                    COMPREPLY=()
                    return 0
                    ;;
                --attempts)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-protected)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-test-edits)
                    COMPREPLY=()
                    return 0
                    ;;
                --budget)
                    COMPREPLY=()
                    return 0
                    ;;
                --branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__check)
            opts="-h --from --report --input-format --since --rule --path --exclude-path --exclude-severity --exclude-rule --id --goal --limit --status --severity --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --from)
                    COMPREPLY=()
                    return 0
                    ;;
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --since)
                    COMPREPLY=()
                    return 0
                    ;;
                --rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --exclude-rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --id)
                    COMPREPLY=($(compgen -W "GIT_FIX_IDS" -- "${cur}"))
                    return 0
                    ;;
                --goal)
                    COMPREPLY=()
                    return 0
                    ;;
                --limit)
                    COMPREPLY=()
                    return 0
                    ;;
                --status)
                    COMPREPLY=($(compgen -W "pending fixed skipped deferred open user regression stale wip-conflict policy declined escalated error not-reproduced" -- "${cur}"))
                    return 0
                    ;;
                --severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__claim)
            opts="-h --list --release --writer --stdin --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --writer)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__defer)
            opts="-m -h --message --report --input-format --json --color --repo --help GIT_FIX_IDS"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__demo)
            opts="-i -h --interactive --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__hook)
            opts="-h --json --color --repo --help install uninstall status run"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__hook__subcmd__install)
            opts="-h --scope --require-worktree --no-require-worktree --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --scope)
                    COMPREPLY=($(compgen -W "paths shared publish claims warn off" -- "${cur}"))
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__hook__subcmd__run)
            opts="-h --json --color --repo --help pre-commit prepare-commit-msg commit-msg"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__hook__subcmd__status)
            opts="-h --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__hook__subcmd__uninstall)
            opts="-h --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__init)
            opts="-n -h --dry-run --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__lint)
            opts="-y -n -h --all --yes --unsafe --dry-run --from --wip --severity --rule --path --exclude-path --exclude-severity --exclude-rule --id --goal --limit --test --no-test --no-cache --check-reach --strategy --absorb --fixup --no-hooks --allow-out-of-tree --branch --worktree --since --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --from)
                    COMPREPLY=()
                    return 0
                    ;;
                --wip)
                    COMPREPLY=($(compgen -W "stash isolate keep refuse" -- "${cur}"))
                    return 0
                    ;;
                --severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --exclude-rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --id)
                    COMPREPLY=($(compgen -W "GIT_FIX_IDS" -- "${cur}"))
                    return 0
                    ;;
                --goal)
                    COMPREPLY=()
                    return 0
                    ;;
                --limit)
                    COMPREPLY=()
                    return 0
                    ;;
                --test)
                    COMPREPLY=()
                    return 0
                    ;;
                --strategy)
                    COMPREPLY=($(compgen -W "each batch" -- "${cur}"))
                    return 0
                    ;;
                --branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --since)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__list)
            opts="-h --from --report --input-format --since --severity --rule --path --exclude-path --exclude-severity --exclude-rule --id --goal --limit --status --format --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --from)
                    COMPREPLY=()
                    return 0
                    ;;
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --since)
                    COMPREPLY=()
                    return 0
                    ;;
                --severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --exclude-rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --id)
                    COMPREPLY=($(compgen -W "GIT_FIX_IDS" -- "${cur}"))
                    return 0
                    ;;
                --goal)
                    COMPREPLY=()
                    return 0
                    ;;
                --limit)
                    COMPREPLY=()
                    return 0
                    ;;
                --status)
                    COMPREPLY=($(compgen -W "pending fixed skipped deferred open user regression stale wip-conflict policy declined escalated error not-reproduced" -- "${cur}"))
                    return 0
                    ;;
                --format)
                    COMPREPLY=($(compgen -W "sarif markdown ids" -- "${cur}"))
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__log)
            opts="-n -h --limit --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --limit)
                    COMPREPLY=()
                    return 0
                    ;;
                -n)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__one)
            opts="-m -y -h --message --error --transcript --context --expect-pass --override-judges --yes --test --no-test --no-cache --check-reach --fixer --judge --panel --allow --allow-protected --allow-test-edits --budget --no-hooks --allow-out-of-tree --branch --worktree --attempts --wip --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --error)
                    COMPREPLY=()
                    return 0
                    ;;
                --transcript)
                    COMPREPLY=()
                    return 0
                    ;;
                --context)
                    COMPREPLY=()
                    return 0
                    ;;
                --expect-pass)
                    COMPREPLY=()
                    return 0
                    ;;
                --test)
                    COMPREPLY=()
                    return 0
                    ;;
                --fixer)
                    COMPREPLY=()
                    return 0
                    ;;
                --judge)
                    COMPREPLY=()
                    return 0
                    ;;
                --panel)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-protected)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-test-edits)
                    COMPREPLY=()
                    return 0
                    ;;
                --budget)
                    COMPREPLY=()
                    return 0
                    ;;
                --branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --attempts)
                    COMPREPLY=()
                    return 0
                    ;;
                --wip)
                    COMPREPLY=($(compgen -W "stash isolate keep refuse" -- "${cur}"))
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass)
            opts="-h --manifest --json --color --repo --help begin run answer block verify export finish abort"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__abort)
            opts="-h --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__answer)
            opts="-m -h --message --no-change --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__begin)
            opts="-h --fixer --threads --id --goal --pr --author --trust --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --fixer)
                    COMPREPLY=()
                    return 0
                    ;;
                --threads)
                    COMPREPLY=()
                    return 0
                    ;;
                --id)
                    COMPREPLY=()
                    return 0
                    ;;
                --goal)
                    COMPREPLY=()
                    return 0
                    ;;
                --pr)
                    COMPREPLY=()
                    return 0
                    ;;
                --author)
                    COMPREPLY=()
                    return 0
                    ;;
                --trust)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__block)
            opts="-m -h --message --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__export)
            opts="-h --start --expect-branch --threads --pr --policy-from --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --start)
                    COMPREPLY=()
                    return 0
                    ;;
                --expect-branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --threads)
                    COMPREPLY=()
                    return 0
                    ;;
                --pr)
                    COMPREPLY=()
                    return 0
                    ;;
                --policy-from)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__finish)
            opts="-n -h --push --dry-run --import --start --expect-branch --threads --pr --policy-from --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --import)
                    COMPREPLY=()
                    return 0
                    ;;
                --start)
                    COMPREPLY=()
                    return 0
                    ;;
                --expect-branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --threads)
                    COMPREPLY=()
                    return 0
                    ;;
                --pr)
                    COMPREPLY=()
                    return 0
                    ;;
                --policy-from)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__run)
            opts="-m -y -h --message --threads --id --goal --pr --author --trust --wip --test --no-test --no-cache --check-reach --fixer --judge --panel --attempts --allow --allow-test-edits --budget --no-hooks --allow-out-of-tree --branch --worktree --yes --allow-protected --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --threads)
                    COMPREPLY=()
                    return 0
                    ;;
                --id)
                    COMPREPLY=()
                    return 0
                    ;;
                --goal)
                    COMPREPLY=()
                    return 0
                    ;;
                --pr)
                    COMPREPLY=()
                    return 0
                    ;;
                --author)
                    COMPREPLY=()
                    return 0
                    ;;
                --trust)
                    COMPREPLY=()
                    return 0
                    ;;
                --wip)
                    COMPREPLY=($(compgen -W "stash isolate keep refuse" -- "${cur}"))
                    return 0
                    ;;
                --test)
                    COMPREPLY=()
                    return 0
                    ;;
                --fixer)
                    COMPREPLY=()
                    return 0
                    ;;
                --judge)
                    COMPREPLY=()
                    return 0
                    ;;
                --panel)
                    COMPREPLY=()
                    return 0
                    ;;
                --attempts)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-test-edits)
                    COMPREPLY=()
                    return 0
                    ;;
                --budget)
                    COMPREPLY=()
                    return 0
                    ;;
                --branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-protected)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__pass__subcmd__verify)
            opts="-h --start --expect-branch --threads --pr --policy-from --manifest --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 3 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --start)
                    COMPREPLY=()
                    return 0
                    ;;
                --expect-branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --threads)
                    COMPREPLY=()
                    return 0
                    ;;
                --pr)
                    COMPREPLY=()
                    return 0
                    ;;
                --policy-from)
                    COMPREPLY=()
                    return 0
                    ;;
                --manifest)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__publish)
            opts="-S -n -q -p -f -a -o -m -F -C -c -t -e -v -s -h --amend --allow-empty --no-hooks --no-verify --gpg-sign --no-gpg-sign --allow-out-of-tree --dry-run --quiet --pathspec-from-file --pathspec-file-nul --claimed --staged --patch --lines --force --all --only --message --file --reuse-message --reedit-message --fixup --squash --template --edit --no-edit --verbose --no-verbose --no-status --cleanup --signoff --trailer --author --date --reset-author --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --gpg-sign)
                    COMPREPLY=()
                    return 0
                    ;;
                -S)
                    COMPREPLY=()
                    return 0
                    ;;
                --pathspec-from-file)
                    COMPREPLY=()
                    return 0
                    ;;
                --lines)
                    COMPREPLY=()
                    return 0
                    ;;
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --file)
                    COMPREPLY=()
                    return 0
                    ;;
                -F)
                    COMPREPLY=()
                    return 0
                    ;;
                --reuse-message)
                    COMPREPLY=()
                    return 0
                    ;;
                -C)
                    COMPREPLY=()
                    return 0
                    ;;
                --reedit-message)
                    COMPREPLY=()
                    return 0
                    ;;
                -c)
                    COMPREPLY=()
                    return 0
                    ;;
                --fixup)
                    COMPREPLY=()
                    return 0
                    ;;
                --squash)
                    COMPREPLY=()
                    return 0
                    ;;
                --template)
                    COMPREPLY=()
                    return 0
                    ;;
                -t)
                    COMPREPLY=()
                    return 0
                    ;;
                --cleanup)
                    COMPREPLY=($(compgen -W "strip whitespace verbatim scissors default" -- "${cur}"))
                    return 0
                    ;;
                --trailer)
                    COMPREPLY=()
                    return 0
                    ;;
                --author)
                    COMPREPLY=()
                    return 0
                    ;;
                --date)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__recover)
            opts="-h --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__reopen)
            opts="-m -h --message --report --input-format --json --color --repo --help GIT_FIX_IDS"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__setup)
            opts="-n -h --prefix --dry-run --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --prefix)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__show)
            opts="-h --report --input-format --json --color --repo --help GIT_FIX_IDS"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__skip)
            opts="-m -h --message --report --input-format --json --color --repo --help GIT_FIX_IDS"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__status)
            opts="-h --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__summary)
            opts="-h --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__undo)
            opts="-h --report --input-format --no-hooks --allow-out-of-tree --json --color --repo --help GIT_FIX_IDS"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
        git_fix_words__subcmd__walk)
            opts="-n -j -m -y -h --from --input-format --rounds --feature --write-report --no-write-report --unsafe --dry-run --strategy --jobs --group --wip --test --no-test --no-cache --check-reach --fixer --judge --panel --attempts --allow --allow-protected --allow-test-edits --budget --no-hooks --allow-out-of-tree --branch --worktree --absorb --fixup --all --prove --since --severity --rule --path --exclude-path --exclude-severity --exclude-rule --id --goal --limit --pr --author --trust --step --agent --continue --accept --skip --defer --abort --writer --message --yes --report --json --color --repo --help"
            if [[ ${cur} == -* || ${COMP_CWORD} -eq 2 ]] ; then
                COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
                return 0
            fi
            case "${prev}" in
                --from)
                    COMPREPLY=()
                    return 0
                    ;;
                --input-format)
                    COMPREPLY=()
                    return 0
                    ;;
                --rounds)
                    COMPREPLY=()
                    return 0
                    ;;
                --feature)
                    COMPREPLY=()
                    return 0
                    ;;
                --strategy)
                    COMPREPLY=($(compgen -W "each batch" -- "${cur}"))
                    return 0
                    ;;
                --jobs)
                    COMPREPLY=()
                    return 0
                    ;;
                -j)
                    COMPREPLY=()
                    return 0
                    ;;
                --group)
                    COMPREPLY=($(compgen -W "rule file" -- "${cur}"))
                    return 0
                    ;;
                --wip)
                    COMPREPLY=($(compgen -W "stash isolate keep refuse" -- "${cur}"))
                    return 0
                    ;;
                --test)
                    COMPREPLY=()
                    return 0
                    ;;
                --fixer)
                    COMPREPLY=()
                    return 0
                    ;;
                --judge)
                    COMPREPLY=()
                    return 0
                    ;;
                --panel)
                    COMPREPLY=()
                    return 0
                    ;;
                --attempts)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-protected)
                    COMPREPLY=()
                    return 0
                    ;;
                --allow-test-edits)
                    COMPREPLY=()
                    return 0
                    ;;
                --budget)
                    COMPREPLY=()
                    return 0
                    ;;
                --branch)
                    COMPREPLY=()
                    return 0
                    ;;
                --since)
                    COMPREPLY=()
                    return 0
                    ;;
                --severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-path)
                    COMPREPLY=()
                    return 0
                    ;;
                --exclude-severity)
                    COMPREPLY=($(compgen -W "info low medium high critical" -- "${cur}"))
                    return 0
                    ;;
                --exclude-rule)
                    COMPREPLY=()
                    return 0
                    ;;
                --id)
                    COMPREPLY=($(compgen -W "GIT_FIX_IDS" -- "${cur}"))
                    return 0
                    ;;
                --goal)
                    COMPREPLY=()
                    return 0
                    ;;
                --limit)
                    COMPREPLY=()
                    return 0
                    ;;
                --pr)
                    COMPREPLY=()
                    return 0
                    ;;
                --author)
                    COMPREPLY=()
                    return 0
                    ;;
                --trust)
                    COMPREPLY=()
                    return 0
                    ;;
                --writer)
                    COMPREPLY=()
                    return 0
                    ;;
                --message)
                    COMPREPLY=()
                    return 0
                    ;;
                -m)
                    COMPREPLY=()
                    return 0
                    ;;
                --report)
                    COMPREPLY=()
                    return 0
                    ;;
                --color)
                    COMPREPLY=($(compgen -W "auto always never" -- "${cur}"))
                    return 0
                    ;;
                --repo)
                    COMPREPLY=()
                    return 0
                    ;;
                *)
                    COMPREPLY=()
                    ;;
            esac
            COMPREPLY=( $(compgen -W "${opts}" -- "${cur}") )
            return 0
            ;;
    esac
}

# Completes the last of its arguments, which are the words after `git fix`.
__git_fix_offer() {
    local COMP_WORDS=(git_fix_words "$@") COMP_CWORD=$#
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} offered=() offer
    if [[ $word == -* ]]; then
        _git_fix_words git_fix_words "$word" "$before"
        offered=("${COMPREPLY[@]}")
    else
        _git_fix_words git_fix_words "" "$before"
        for offer in "${COMPREPLY[@]}"; do
            if [[ $offer == GIT_FIX_IDS ]]; then
                while IFS= read -r offer; do
                    printf -v offer %q "$offer"
                    offered+=("$offer")
                done < <(git-fix list --format ids 2>/dev/null)
            elif [[ $offer != -* ]]; then
                offered+=("$offer")
            fi
        done
    fi
    # With nothing to offer, the shell completes file names.
    COMPREPLY=()
    for offer in "${offered[@]}"; do
        if [[ $offer == "$word"* ]]; then
            COMPREPLY+=("$offer ")
        fi
    done
}

# Git's completion calls this with no arguments, and with its own variables set.
_git_fix() {
    local at=${__git_cmd_idx:-1}
    __git_fix_offer "${words[@]:at+1:cword-at-1}" "${words[cword]}"
}

__git_fix_main() {
    __git_fix_offer "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${COMP_WORDS[COMP_CWORD]}"
}

complete -o bashdefault -o default -o nospace -F __git_fix_main git-fix
