# A linter with ruff's JSON. The first file has its rules, one to a line: NAME OLD NEW [unsafe]. Each OLD
# in the other files is a finding. A NEW of `-` is no fix, and `_` stands for a space.
NR == FNR { rules++; name[rules] = $1; old[rules] = $2; new[rules] = $3; safety[rules] = $4 ? $4 : "safe"; next }
{
    for (r = 1; r <= rules; r++) {
        wanted = old[r]; gsub("_", " ", wanted); text = new[r]; gsub("_", " ", text)
        for (from = 1; (at = index(substr($0, from), wanted)) > 0; from += at) {
            column = from + at - 1
            span = sprintf("\"location\":{\"row\":%d,\"column\":%d},\"end_location\":{\"row\":%d,\"column\":%d}", FNR, column, FNR, column + length(wanted))
            fix = text == "-" ? "null" : sprintf("{\"applicability\":\"%s\",\"edits\":[{\"content\":\"%s\",%s}]}", safety[r], text, span)
            printf "%s{\"code\":\"%s\",\"message\":\"Replace %s\",\"filename\":\"%s\",%s,\"fix\":%s}", found++ ? "," : "[", name[r], old[r], FILENAME, span, fix
        }
    }
}
END { print found ? "]" : "[]" }
