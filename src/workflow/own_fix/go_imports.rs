//! Taking the imports that a Go fix needs from goimports, and nothing else that it does to the file.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::text;

/// A file up to the end of its last import, or else of its package clause, and the rest of it.
fn split(file: &[u8]) -> (&[u8], &[u8]) {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"(?:\s|//[^\n]*|/\*(?s:.*?)\*/)*";
        let import = r"import\s*(?:\((?://[^\n]*|[^)])*\)[^\n]*|[^\n]*)\n";
        let head = format!(r"(?-u)\A(?:\xEF\xBB\xBF)?{gap}package [^\n]*\n(?:{gap}{import})*");
        text::byte_pattern(&head)
    });
    file.split_at(HEAD.find(file).map_or(0, |head| head.end()))
}

fn imports(file: &[u8]) -> BTreeSet<&[u8]> {
    split(file).0.split(|&byte| byte == b'"').skip(1).step_by(2).collect()
}

/// `edited` with the imports of `tidied`, which goimports made of it. `None` if they are those of
/// `seen`, the text before the edits.
pub(super) fn for_edits(seen: &[u8], edited: &[u8], tidied: &[u8]) -> Option<Vec<u8>> {
    (imports(tidied) != imports(seen)).then(|| [split(tidied).0, split(edited).1].concat())
}
