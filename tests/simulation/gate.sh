# The suite of every scene. $1 is `tap` for per-test results, and $2 `known` for a known failure.
# With $CHECKING set, it is the checker's run: nothing is noted, and no test is flaky.
checksum() { cat src/*.txt neighbour/* 2>/dev/null | cksum; }
seen=$(checksum)
[ -n "$CHECKING" ] && echo "$seen" || sh ~/step
failures=0
try() {
	name=$1
	shift
	if "$@"; then result=ok; else result='not ok' failures=1; fi
	[ -z "$tap" ] || echo "$result - $name"
}
has() { grep -qs "$1" src/*.txt neighbour/*; }
is_sound() { grep -q '^line 0 of' "$1" && ! grep -q Bad "$1"; }
neighbour_is_sound() { ! grep -qs Bad neighbour/*; }
is_one_sided() { ! has Left || ! has Right; }
has_its_helper() { ! has NeedsWork || [ -e helper ]; }
is_steady() {
	for fix in $(grep -h Flaky src/*.txt | cut -d' ' -f1); do
		[ -n "$CHECKING" ] || ! mkdir ~/"flaked-$fix" 2>/dev/null || steady=no
	done
	[ -z "$steady" ]
}

[ "$1" != tap ] || { tap=1 && echo 'TAP version 13'; }
for file in src/*.txt; do try "$file" is_sound "$file"; done
try neighbour neighbour_is_sound
try sides is_one_sided
try helper has_its_helper
try steady is_steady
[ "$2" != known ] || try known false
[ -n "$CHECKING" ] || [ "$seen" != "$(checksum)" ] || echo "$seen" >>~/tested
exit $failures
