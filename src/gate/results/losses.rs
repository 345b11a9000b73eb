//! The tests that are worse in one run than in an earlier one.
//!
//! A name that both runs have is compared result by result, since names repeat. Of the names that only
//! one has, two are the same test if they differ only in what looks like a number or an id, or in words that
//! the change renames, or if a second run of the same tree shows that the name changes each time.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::{Outcome, Results, Test};
use crate::gate::Renames;
use crate::text;

#[derive(Debug, Default)]
pub(in crate::gate) struct Losses {
    /// They fail, and did not before. They may be new.
    pub broken: Vec<String>,
    /// They passed, and are now skipped or missing.
    pub missing: Vec<String>,
    /// There are new tests too, which may be the missing ones under other names.
    pub has_new_names: bool,
}

/// The name without its times, addresses and random ids. `case_1` keeps its number.
fn shape(name: &str) -> Cow<'_, str> {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        let hex = r"\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b|\b(?:0x)?[[:xdigit:]]{8,}\b";
        text::pattern(&format!(r"{hex}|\d+(?:[-:.T ]\d+)+|\d{{4,}}"))
    });
    VARYING.replace_all(name, "#")
}

/// Takes each name out of both lists that has one of the same shape in the other.
fn pair_off(gone: &mut Vec<&str>, new: &mut Vec<&str>) {
    let without = |names: &[&str], others: &[&str]| -> Vec<bool> {
        let mut left: HashMap<_, usize> = HashMap::new();
        others.iter().for_each(|name| *left.entry(shape(name)).or_default() += 1);
        let mut take = |name| left.get_mut(&shape(name)).filter(|n| **n > 0).map(|n| *n -= 1);
        names.iter().map(|name| take(name).is_none()).collect()
    };
    let (mut gone_stays, mut new_stays) =
        (without(gone, new).into_iter(), without(new, gone).into_iter());
    gone.retain(|_| gone_stays.next() == Some(true));
    new.retain(|_| new_stays.next() == Some(true));
}

impl Results {
    /// The names that `other` lacks, each as often as `times` says.
    fn not_in(&self, other: &Self, times: fn(&Test) -> usize) -> Vec<&str> {
        let own = self.tests.iter().filter(|(name, _)| !other.has(name));
        own.flat_map(|(name, test)| std::iter::repeat_n(name.as_str(), times(test))).collect()
    }

    /// `same_tree` is another run of the tree that `later` is from. Results under a `flaky` name may
    /// come in any order.
    pub(in crate::gate) fn losses_in(
        &self,
        later: &Self,
        same_tree: Option<&Self>,
        flaky: &BTreeSet<String>,
        renames: &Renames,
    ) -> Losses {
        let (mut broken, mut missing, mut unsure) = (Vec::new(), Vec::new(), Vec::new());
        for (name, before) in &self.tests {
            let Some(now) = later.tests.get(name) else { continue };
            let mut pairs = before.outcomes.iter().zip(&now.outcomes);
            let is_swapped = before.outcomes.len() == now.outcomes.len()
                && !flaky.contains(name)
                && pairs.any(|(before, &now)| before.is_pass() && now == Outcome::Failed);
            if is_swapped || now.failures() > before.failures() {
                broken.push(name.as_str());
            } else if now.passes() + now.count(Outcome::PassedOrTodo) < before.passes() {
                missing.push(name.as_str());
            } else if now.count(Outcome::PassedOrTodo) + before.count(Outcome::PassedOrTodo) > 0 {
                unsure.extend((now.passes() == 0).then_some(name.as_str()));
            }
        }
        let is_changing = |name: &str| same_tree.is_some_and(|other| !other.has(name));

        let (mut gone, mut new) =
            (self.not_in(later, Test::passes), later.not_in(self, Test::passes));
        pair_off(&mut gone, &mut new);
        renames.pair_off(&mut gone, &mut new);
        missing.extend(gone.iter().skip(new.iter().filter(|name| is_changing(name)).count()));

        let (mut known, mut failing) =
            (self.not_in(later, Test::failures), later.not_in(self, Test::failures));
        pair_off(&mut known, &mut failing);
        renames.pair_off(&mut known, &mut failing);
        broken.extend(failing.iter().filter(|name| !(is_changing(name) && known.pop().is_some())));

        if broken.is_empty() && missing.is_empty() && later.passed() < self.passed() {
            missing = unsure;
        }
        let owned = |names: Vec<&str>| {
            BTreeSet::from_iter(names).into_iter().map(str::to_owned).collect::<Vec<_>>()
        };
        Losses {
            broken: later.without_groups(owned(broken)),
            missing: self.without_groups(owned(missing)),
            has_new_names: !(new.is_empty() && failing.is_empty()),
        }
    }

    /// Whether a test passes here that did not in `earlier`.
    pub fn gains_on(&self, earlier: &Self) -> bool {
        let Losses { broken, missing, .. } =
            self.losses_in(earlier, None, &BTreeSet::new(), &Renames::default());
        broken
            .iter()
            .chain(&missing)
            .any(|name| self.tests.get(name).is_some_and(|it| it.passes() > 0))
    }
}
