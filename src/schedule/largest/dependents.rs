//! The parts that must go with one that is left out, since a test may never reach what would break.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::shape::{Shape, Side, Words};
use crate::rejection::Rejection;

const LEAD: &str = "it goes with";

/// The parts that have each word or line.
struct Index<'a>(HashMap<&'a [u8], Vec<usize>>);

impl<'a> Index<'a> {
    fn of(shapes: &'a [Shape], own: fn(&Shape) -> &Words) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for (part, shape) in shapes.iter().enumerate() {
            own(shape).iter().for_each(|word| index.entry(&**word).or_default().push(part));
        }
        Self(index)
    }
}

struct Dependents<'a> {
    shapes: &'a [Shape],
    left_out: &'a mut BTreeMap<usize, Rejection>,
    adding_word: Index<'a>,
    adding_line: Index<'a>,
    removing_definition: Index<'a>,
    removing_import: Index<'a>,
    removing_line: Index<'a>,
}

/// Adds them to those that are `left_out`.
pub(super) fn leave_out(shapes: &[Shape], left_out: &mut BTreeMap<usize, Rejection>) {
    if left_out.is_empty() {
        return;
    }
    let mut unseen = Vec::from_iter(left_out.keys().copied());
    let all = Dependents {
        shapes,
        left_out,
        adding_word: Index::of(shapes, |it| &it.added.words),
        adding_line: Index::of(shapes, |it| &it.added.lines),
        removing_definition: Index::of(shapes, |it| &it.removed.defined),
        removing_import: Index::of(shapes, |it| &it.removed.imported),
        removing_line: Index::of(shapes, |it| &it.removed.lines),
    };
    while let Some(gone) = unseen.pop() {
        let (shape, why) = (&shapes[gone], all.left_out[&gone].clone());
        let found = [all.uses(shape), all.definitions(shape, &why), all.origins(shape)].concat();
        for (part, what) in found {
            let mut why = why.clone();
            if !why.note.starts_with(LEAD) {
                why.note = format!("{LEAD} {what}: {}", why.note);
            }
            all.left_out.entry(part).or_insert(why);
            unseen.push(part);
        }
    }
}

impl Dependents<'_> {
    fn kept<'s>(
        &'s self,
        index: &'s Index<'_>,
        word: &[u8],
    ) -> impl Iterator<Item = (usize, &'s Shape)> + Clone + use<'s> {
        let parts = index.0.get(word).into_iter().flatten();
        parts.filter(|it| !self.left_out.contains_key(it)).map(|&it| (it, &self.shapes[it]))
    }

    /// Those that use a name which `gone` gives them, and no other part in their own file.
    fn uses(&self, gone: &Shape) -> Vec<(usize, String)> {
        let (mut found, Side { defined, imported, bound, .. }) = (Vec::new(), &gone.added);
        for name in &(defined | imported) | bound {
            let kept = self.kept(&self.adding_word, &name);
            let gives = |it: &Shape| {
                it.defines(&name) || (it.path == gone.path && it.added.imported.contains(&name))
            };
            let provided =
                HashSet::<_>::from_iter(kept.clone().filter(|it| gives(it.1)).map(|it| &it.1.path));
            let is_use = |shape: &Shape| {
                (defined.contains(&name) && shape.reaches(gone))
                    || (imported.contains(&name) && shape.path == gone.path)
                    || (gone.defines(&name) && shape.follows_rename(gone, &name))
            };
            let uses = kept.filter(|(_, shape)| !provided.contains(&shape.path) && is_use(shape));
            found.extend(
                uses.map(|it| (it.0, format!("the definition of `{}`", name.escape_ascii()))),
            );
        }
        found
    }

    /// Those that rename or remove what `gone` would go on using. If the tests fail with a new name
    /// alone, the old one is something else there, such as a library's.
    fn definitions(&self, gone: &Shape, why: &Rejection) -> Vec<(usize, String)> {
        let is_blamed = why.cause.is_gate_failure() && !why.note.starts_with(LEAD);
        let may_be_a_use = !(is_blamed && gone.replacement().is_some());
        let is_renamed =
            |shape: &Shape| may_be_a_use && !shape.added.defined.is_disjoint(&gone.added.words);
        let mut found = Vec::new();
        let stays_defined_here = |name: &[u8]| {
            let mut definitions = self.removing_definition.0.get(name).into_iter().flatten();
            definitions
                .any(|it| self.left_out.contains_key(it) && self.shapes[*it].path == gone.path)
        };
        for name in gone.removed.in_code.iter().filter(|name| !stays_defined_here(name)) {
            let definitions = self.kept(&self.removing_definition, name);
            let definitions = definitions.filter(|(_, it)| {
                is_renamed(it) || (it.added.defined.is_empty() && gone.reaches(it))
            });
            let imports = self.kept(&self.removing_import, name).filter(|(_, it)| {
                it.path == gone.path
                    && (may_be_a_use || it.added.imported.is_disjoint(&gone.added.words))
            });
            let what = || format!("a use of `{}`", name.escape_ascii());
            found.extend(definitions.chain(imports).map(|(part, _)| (part, what())));
        }
        found
    }

    /// Those that remove code which has moved to `gone`, and would then be nowhere.
    fn origins(&self, gone: &Shape) -> Vec<(usize, String)> {
        let is_lost = |name: &&[u8]| {
            !self.kept(&self.adding_word, name).any(|(_, it)| it.added.defined.contains(*name))
        };
        let names = gone.added.defined.iter().map(|name| &**name).filter(is_lost);
        let mut found = BTreeSet::from_iter(
            names.flat_map(|name| self.kept(&self.removing_definition, name)).map(|it| it.0),
        );
        let mut moved_lines = HashMap::<_, usize>::new();
        let lines =
            gone.added.lines.iter().filter(|it| self.kept(&self.adding_line, it).next().is_none());
        for (part, _) in lines.flat_map(|line| self.kept(&self.removing_line, line)) {
            *moved_lines.entry(part).or_default() += 1;
        }
        // Between files, one line alike may be chance, as an import often is.
        let is_move = |&(part, lines): &(usize, usize)| {
            let shape = &self.shapes[part];
            2 * lines >= shape.removed.lines.len()
                && lines > shape.added.lines.len()
                && (lines > 1 || shape.path == gone.path)
        };
        found.extend(moved_lines.into_iter().filter(is_move).map(|(part, _)| part));
        found.into_iter().map(|part| (part, "the place that its code moves to".into())).collect()
    }
}
