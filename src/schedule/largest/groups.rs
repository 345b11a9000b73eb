//! Dividing some parts of a change where that is least likely to part those that need each other.

use std::collections::{BTreeMap, HashSet};

use super::shape::Shape;
use crate::finding::linked_groups;

pub(super) type Groups = Vec<Vec<usize>>;

/// The coarsest way that gives several groups: renames and files, then code and strings, then hunks whose brackets close, and
/// then single parts.
pub(super) fn divided(shapes: &[Shape], parts: &[usize]) -> Groups {
    let mut ways =
        [by_rename, by_quotes, by_file, by_brackets].into_iter().map(|way| way(shapes, parts));
    ways.find(|groups| groups.len() > 1)
        .unwrap_or_else(|| parts.iter().map(|&it| vec![it]).collect())
}

/// Sets that may pass only together, the largest first. They overlap.
pub(super) fn likely(shapes: &[Shape], parts: &[usize]) -> Groups {
    let mut by_word = BTreeMap::<_, Vec<_>>::new();
    for &part in parts {
        shapes[part].changed_words().for_each(|word| by_word.entry(word).or_default().push(part));
    }
    let redefined = HashSet::<_>::from_iter(parts.iter().flat_map(|&it| &shapes[it].redefined));
    for &part in parts {
        let names = shapes[part].mentioned.iter().filter(|name| redefined.contains(name));
        names.for_each(|name| by_word.entry(name).or_default().push(part));
    }
    let ways = [by_shared_words, by_rename, by_file, by_brackets];
    let mut sets = Vec::from_iter(
        by_word.into_values().chain(ways.into_iter().flat_map(|it| it(shapes, parts))),
    );
    sets.retain(|set| set.len() > 1);
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    sets
}

pub(super) fn linked<Link: Eq + std::hash::Hash>(
    parts: &[usize],
    links: impl Fn(usize) -> Vec<Link>,
) -> Groups {
    let groups = linked_groups(&Vec::from_iter(parts.iter().map(|&part| links(part))));
    groups.into_iter().map(|group| group.into_iter().map(|at| parts[at]).collect()).collect()
}

pub(super) fn by_shared_words(shapes: &[Shape], parts: &[usize]) -> Groups {
    linked(parts, |part| shapes[part].changed_words().collect())
}

/// For each part, the names that it brings or takes, and whose definition some part does.
fn defined_names<'a>(
    shapes: &'a [Shape],
    parts: &[usize],
) -> impl Fn(usize) -> Vec<&'a [u8]> + use<'a> {
    let defined =
        HashSet::<_>::from_iter(parts.iter().flat_map(|&it| shapes[it].changed_definitions()));
    move |part| shapes[part].changed_words().filter(|word| defined.contains(word)).collect()
}

/// Each definition that comes, goes or is renamed, with the parts that change a use of it.
pub fn by_definition(shapes: &[Shape], parts: &[usize]) -> Groups {
    linked(parts, defined_names(shapes, parts))
}

/// The same, and those that replace one word with another alike. The others go by their files.
fn by_rename(shapes: &[Shape], parts: &[usize]) -> Groups {
    let names = defined_names(shapes, parts);
    let renames = linked(parts, |part| {
        names(part).into_iter().map(|name| (name, name)).chain(shapes[part].replacement()).collect()
    });
    let (renames, others): (Groups, Groups) = renames.into_iter().partition(|it| it.len() > 1);
    [renames, by_file(shapes, &others.concat())].concat()
}

/// A search and replace may hit a string that is not the name.
fn by_quotes(shapes: &[Shape], parts: &[usize]) -> Groups {
    let (strings, code) = parts.iter().partition(|&&part| shapes[part].is_quoted);
    [code, strings].into_iter().filter(|group: &Vec<_>| !group.is_empty()).collect()
}

fn by_file(shapes: &[Shape], parts: &[usize]) -> Groups {
    parts.chunk_by(|&a, &b| shapes[a].path == shapes[b].path).map(Vec::from).collect()
}

fn by_brackets(shapes: &[Shape], parts: &[usize]) -> Groups {
    let mut open = [0; 3];
    let closes = |part: &usize| {
        open.iter_mut().zip(shapes[*part].brackets).for_each(|(sum, own)| *sum += own);
        open == [0; 3]
    };
    let ends = Vec::from_iter(parts.iter().map(closes));
    let mut rest = parts.iter().copied();
    ends.split_inclusive(|&is_end| is_end)
        .map(|run| rest.by_ref().take(run.len()).collect())
        .collect()
}
