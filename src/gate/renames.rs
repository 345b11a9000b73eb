//! Knowing a test again that a codemod or a diff has renamed along with the code.

use std::collections::HashSet;
use std::sync::Arc;

/// Old words, each with a new one that the change puts in its place.
#[derive(Debug, Clone, Default)]
pub struct Renames(Arc<HashSet<(String, String)>>);

impl FromIterator<(String, String)> for Renames {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(Arc::new(pairs.into_iter().collect()))
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> + Clone {
    name.split(|c: char| !c.is_alphanumeric() && c != '_')
}

impl Renames {
    /// Takes each name out of `gone` that one of the `new` ones is the renamed form of.
    pub(super) fn pair_off(&self, gone: &mut Vec<&str>, new: &mut Vec<&str>) {
        let is_renamed = |old: &str, new: &str| {
            let is_kept_or_renamed =
                |(old, new): (&str, &str)| old == new || self.0.contains(&(old.into(), new.into()));
            words(old).count() == words(new).count()
                && words(old).zip(words(new)).all(is_kept_or_renamed)
        };
        if !self.0.is_empty() {
            gone.retain(|old| {
                new.iter().position(|new| is_renamed(old, new)).map(|at| new.remove(at)).is_none()
            });
        }
    }
}
