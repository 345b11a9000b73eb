//! Saying that there are no findings.

use super::blocks::Block;
use super::places;
use super::role::Role;
use crate::report::words::Meaning::{Clear, Critical, Fault, Filler, Findings, Not, Vague};
use crate::report::words::{Rating, Term, has, terms};

/// "None", or "No issues found." But "No errors are logged when it fails" is a finding.
pub fn says_none(text: &str) -> bool {
    let first = text.split(['\n', '。']).flat_map(|it| it.split(". ")).next().unwrap_or_default();
    let mut said = terms(first);
    said.retain(|it| it.is(Not) || !it.is(Filler));
    let denies = match &said[..] {
        [first, ..] if first.is(Clear) => true,
        [only] => only.is(Not) && only.at.len() > 2,
        [first, rest @ ..] if first.is(Not) => {
            let is_brief = rest.iter().filter(|it| !it.is_known()).count() < 2;
            let is_noun = |it: &&Term| it.is_any(&[Findings, Fault]);
            rest.iter().take(3).filter(is_noun).any(|it| is_brief || !it.is(Vague))
        }
        [noun, last] | [_, noun, last] => noun.is(Findings) && last.is(Not),
        _ => false,
    };
    denies && !places::has_line(text)
}

pub fn is_none(block: &Block) -> bool {
    match block {
        Block::Text(words) => says_none(&words.text),
        Block::List(items) => items.iter().flat_map(|item| &item.blocks).all(is_none),
        _ => false,
    }
}

/// Whether the review says that it has no findings. Under a topic, that is true of the topic.
pub fn is_given(blocks: &[Block]) -> bool {
    fn says_so(block: &Block) -> bool {
        match block {
            Block::Text(it) | Block::Heading(_, it) => it.text.split(['\n', '.']).any(says_none),
            Block::List(items) => items.iter().flat_map(|item| &item.blocks).any(says_so),
            _ => false,
        }
    }
    let parts = blocks.chunk_by(|_, next| !matches!(next, Block::Heading(..)));
    let (topics, general): (Vec<_>, Vec<_>) = parts.partition(|part| {
        let [Block::Heading(2.., heading), _, ..] = part else { return false };
        let role = Role::of(&heading.text);
        !role.heads_a_part() || role.file.is_some() || Rating::of(&heading.text).is_some()
    });
    let mut sentences = blocks.iter().filter_map(Block::words).flat_map(|it| it.text.split('.'));
    let is_grave =
        sentences.any(|it| terms(it).last().is_some_and(|it| it.is(Critical)) && !has(it, &[Not]));
    let is_well = |part: &&[Block]| !is_grave && part.iter().any(says_so);
    let is_talk = |it: &Block| matches!(it, Block::Text(it) if !super::names_a_file(&it.text));
    let is_harmless = |part: &&[Block]| is_well(part) || part[1..].iter().all(is_talk);
    general.iter().any(is_well) || topics.iter().any(is_well) && topics.iter().all(is_harmless)
}
