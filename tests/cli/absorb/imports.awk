# A linter with ruff's JSON, for a language in which `use NAME` imports and `call NAME` needs that.
#   UNUSED     an import that nothing calls; the fix removes its line
#   UNDEFINED  a call that nothing imports; it has no fix
#   TYPO       a line that starts with `oops`; the fix makes that `fine`
#   EMPTY      a line `nothing NAME`; the fix makes it `call NAME`
# It reads nothing else in a file that has a line `(`.
function point(row, column) { return sprintf("{\"row\":%d,\"column\":%d}", row, column) }
function span(from, to) { return sprintf("\"location\":%s,\"end_location\":%s", from, to) }
function fix(text, where) { return sprintf("{\"applicability\":\"safe\",\"edits\":[{\"content\":\"%s\",%s}]}", text, where) }
function report(code, message, where, edit) {
    printf "%s{\"code\":\"%s\",\"message\":\"%s\",\"filename\":\"%s\",%s,\"fix\":%s}", found++ ? "," : "[", code, message, file, where, edit
}
function lint(    row, word, here) {
    for (row = 1; row <= rows; row++) {
        split(line[row], word, " "); here = span(point(row, 1), point(row, length(word[1]) + 1))
        if (is_broken) { if (word[1] == "(") report("invalid-syntax", "Expected a statement", here, "null") }
        else if (word[1] == "use" && !(("call " word[2]) in has))
            report("UNUSED", "`" word[2] "` is unused", span(point(row, 5), point(row, 5 + length(word[2]))), fix("", span(point(row, 1), point(row + 1, 1))))
        else if (word[1] == "call" && !(("use " word[2]) in has))
            report("UNDEFINED", "`" word[2] "` is undefined", span(point(row, 6), point(row, 6 + length(word[2]))), "null")
        else if (word[1] == "oops") report("TYPO", "It is a typo", here, fix("fine", here))
        else if (word[1] == "nothing") report("EMPTY", "It does nothing", here, fix("call", here))
    }
    rows = is_broken = 0; split("", has)
}
FNR == 1 { lint(); file = FILENAME }
{ sub(/\r$/, ""); line[++rows] = $0; has[$1 " " $2]; if ($1 == "(") is_broken = 1 }
END { lint(); print found ? "]" : "[]" }
