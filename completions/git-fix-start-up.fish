# Fish 3.6.0 does not hand `git fix` over to the completions of `git-fix` by itself.
complete -c git -f -n '__fish_git_using_command fix' -a '(__fish_git_complete_custom_command fix)'
