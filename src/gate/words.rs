//! Finding the simple commands in a shell line, so that a flag can be added to one.
//!
//! It gives up at a here-document, and at a quote that is not closed. A command with no words then
//! stands for the rest.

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
    pub is_before_and: bool,
    /// How many subshells have stayed open since the command before, and how many are open now.
    pub subshells: Range<usize>,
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
        } else if operator.starts_with(['<', '>']) && !operator.starts_with("<<") {
            command.is_redirected |= rest.starts_with('>') || rest.starts_with("1>");
            at += rest.len() - operator.trim_start_matches(['<', '>', '&']).len();
            is_target = true;
        } else if "\n;&|()".contains(first) {
            let is_double = rest.starts_with("||") || rest.starts_with("&&");
            command.is_redirected |= first == '|' && !is_double;
            command.is_before_and |= first == '&' && is_double && !command.words.is_empty();
            at += 1 + usize::from(is_double);
            let Range { start, end } = command.subshells;
            let open = (end + usize::from(first == '(')).saturating_sub(usize::from(first == ')'));
            let stayed = if command.words.is_empty() { start } else { end };
            let next = Command { subshells: stayed.min(open)..open, ..Command::default() };
            all.extend(
                Some(std::mem::replace(&mut command, next)).filter(|it| !it.words.is_empty()),
            );
        } else if let Some(word) = word_at(line, at).filter(|_| !operator.starts_with("<<")) {
            at = word.at.end;
            command.words.extend(Some(word).filter(|_| !std::mem::take(&mut is_target)));
        } else {
            all.push(Command::default());
            return all;
        }
    }
    all.extend(Some(command).filter(|it| !it.words.is_empty()));
    all
}

/// What a substitution holds is left out of the word's text.
fn word_at(line: &str, start: usize) -> Option<Word> {
    let (mut text, mut chars) = (String::new(), line[start..].char_indices());
    // What will close each quote and substitution that is open.
    let mut open = Vec::new();
    while let Some((offset, c)) = chars.next() {
        let is_own = open.iter().all(|closer| matches!(closer, '\'' | '"'));
        match (c, open.last().copied()) {
            (c, Some(closer)) if c == closer => drop(open.pop()),
            (c, Some('\'')) => text.extend(is_own.then_some(c)),
            ('\\', _) => text.push(chars.next()?.1),
            ('`', _) | ('\'' | '"', None | Some(')')) => open.push(c),
            ('(', Some(')')) => open.push(')'),
            ('$', _) if chars.as_str().starts_with('(') => open.extend(chars.next().map(|_| ')')),
            (c, None) if " \t\n;&|()<>".contains(c) => {
                return Some(Word { text, at: start..start + offset });
            }
            (c, _) => text.extend(is_own.then_some(c)),
        }
    }
    open.is_empty().then_some(Word { text, at: start..line.len() })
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
    fn a_substitution_is_part_of_its_word() {
        assert_eq!(read("a x$(b ')' $(c); d)y `e; f`; g"), ["a,xy,", "g"]);
    }

    #[test]
    fn nothing_is_read_from_a_here_document_on() {
        assert_eq!(read("a; b <<E\nc\nE"), ["a", ""]);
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
