#!/bin/sh
# git-fix guard shim, version 1. `git fix hook uninstall` removes it.
hook=@HOOK@
binary=@BINARY@
earlier=${0%/*}.before-git-fix/$hook

# A commit that git fix makes has been checked already.
if [ "${GIT_FIX_COMMIT:-no}" != "${GIT_INDEX_FILE-}" ]; then
	# Editors and cron run hooks without the shell's PATH.
	[ -x "$binary" ] || binary=$(command -v git-fix) || {
		echo "error: git-fix is gone, so its guard cannot check this commit" >&2
		echo "hint: install git-fix again, or remove the guard:" >&2
		echo "hint:   cd '${0%/*}' && rm pre-commit prepare-commit-msg commit-msg" >&2
		[ ! -d "${earlier%/*}" ] ||
			echo "hint: your earlier hooks are in '${earlier%/*}'; move them back" >&2
		exit 1
	}
	"$binary" hook run "$hook" -- "$@" </dev/null || exit
fi

[ ! -x "$earlier" ] || exec "$earlier" "$@"
