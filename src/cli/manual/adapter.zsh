_git-fix_ids() {
    local -a ids expl
    ids=(${(f)"$(git-fix list --format ids 2>/dev/null)"})
    _wanted findings expl finding compadd -a ids
}
