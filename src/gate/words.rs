//! Finding the simple commands in a shell line, so that a flag can be added to one.
//!
//! It gives up at what it does not follow, such as `$(…)` or a here-document. What comes after that is
//! left as it is.

use std::ops::Range;

#[derive(Debug)]
pub(super) struct Word {
    /// Without its quotes.
    pub text: String,
    pub at: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Command {
    /// Without redirections.
    pub words: Vec<Word>,
    /// Its standard output goes to a file or another command, which may count on its form.
    pub is_redirected: bool,
}

pub(super) fn commands(line: &str) -> Vec<Command> {
    let (mut all, mut command, mut at) = (Vec::new(), Command::default(), 0);
    let mut is_target = false;
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        let operator = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if rest.starts_with("\\\n") {
            at += 2;
        } else if first == ' ' || first == '\t' {
            at += 1;
        } else if first == '#' {
            at += rest.find('\n').unwrap_or(rest.len());
        } else if operator.starts_with("<<") {
            return all;
        } else if operator.starts_with(['<', '>']) {
            command.is_redirected |= rest.starts_with('>') || rest.starts_with("1>");
            at += rest.len() - operator.trim_start_matches(['<', '>', '&']).len();
            is_target = true;
        } else if "\n;&|()".contains(first) {
            let is_or = rest.starts_with("||");
            command.is_redirected |= first == '|' && !is_or;
            at += 1 + usize::from(is_or);
            all.extend(Some(std::mem::take(&mut command)).filter(|it| !it.words.is_empty()));
        } else {
            let Some(word) = word_at(line, at) else { return all };
            at = word.at.end;
            command.words.extend(Some(word).filter(|_| !std::mem::take(&mut is_target)));
        }
    }
    all.extend(Some(command).filter(|it| !it.words.is_empty()));
    all
}

fn word_at(line: &str, start: usize) -> Option<Word> {
    let (mut text, mut quote, mut chars) = (String::new(), None, line[start..].char_indices());
    while let Some((offset, c)) = chars.next() {
        match (c, quote) {
            (c, Some(open)) if c == open => quote = None,
            (c, Some('\'')) => text.push(c),
            ('`', _) => return None,
            ('$', _) if chars.as_str().starts_with('(') => return None,
            ('\\', _) => text.push(chars.next()?.1),
            ('\'' | '"', None) => quote = Some(c),
            (c, None) if " \t\n;&|()<>".contains(c) => {
                return Some(Word { text, at: start..start + offset });
            }
            (c, _) => text.push(c),
        }
    }
    quote.is_none().then_some(Word { text, at: start..line.len() })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::commands;

    fn read(line: &str) -> Vec<String> {
        let joined = |command: super::Command| {
            let words = Vec::from_iter(command.words.into_iter().map(|word| word.text));
            words.join(",") + if command.is_redirected { ">" } else { "" }
        };
        commands(line).into_iter().map(joined).collect()
    }

    #[test]
    fn quotes_comments_and_redirections_are_no_commands() {
        assert_eq!(read("a 'b; c' 2>&1 d # e\nf >g || h | i"), ["a,b; c,d", "f>", "h>", "i"]);
    }

    #[test]
    fn nothing_is_read_from_a_substitution_or_a_here_document_on() {
        assert_eq!(read("a; b $(c); d"), ["a"]);
        assert_eq!(read("a; b <<E\nc\nE"), ["a"]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 2000, ..Config::default() })]

        #[test]
        fn every_word_lies_in_the_line(line in r#"[a2é '"\\$()<>&|;#`\n]{0,16}"#) {
            for word in commands(&line).iter().flat_map(|command| &command.words) {
                prop_assert!(line.get(word.at.clone()).is_some_and(|text| !text.is_empty()));
            }
        }
    }
}
