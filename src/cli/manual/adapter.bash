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
