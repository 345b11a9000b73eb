//! The rules of `change` as a fixer is told them. Both come from the same scope and flags, so they agree.

use super::change::{Protection, is_test_file};
use super::scope::{Limit, Scope};
use crate::agent::{Note, Task};
use crate::path::{Globs, RepoPath};

fn names<'a>(paths: impl Iterator<Item = &'a RepoPath>) -> Vec<String> {
    paths.map(|path| path.lossy().into()).collect()
}

impl Scope {
    /// The task, with what may be changed for it.
    pub fn explain_in(&self, mut task: Task, protection: &Protection) -> Task {
        let open =
            self.own.iter().filter(|it| !protection.forbids(it) && !self.frozen.contains(it));
        let lifted = protection.lifted.as_ref().map_or(&[][..], Globs::patterns);
        let mut tests = names(open.clone().filter(|path| is_test_file(path)));
        tests.extend_from_slice(protection.open_tests.patterns());
        task.scope = [&names(open), self.allowed.patterns(), lifted].concat();

        let reach = match self.limit {
            _ if task.scope.is_empty() => "Change no file.",
            Limit::OneFile => "Change exactly one file, which must be in the scope.",
            Limit::None | Limit::Folder(_) => {
                "You may change what is in the scope, add new files beside the finding's, and add tests."
            }
        };
        let unless_listed =
            if tests.is_empty() { "" } else { " that are not listed as open to correction" };
        let unless_named = if lifted.is_empty() { "" } else { " that the scope does not name" };
        task.rules = format!(
            "{reach} An edit is refused if it changes other files, or existing tests{unless_listed}; if it \
             touches CI, agent instructions, `.env` files or other protected paths{unless_named}; or if it adds \
             a lint suppression, a test skip or a symlink."
        );
        let lists = [
            ("Tests that are open to correction, if they are wrong", tests),
            ("Files that must stay as they are", names(self.frozen.iter())),
        ];
        let lists = lists.into_iter().filter(|(_, files)| !files.is_empty());
        task.context.extend(lists.map(|(title, files)| Note::new(title, files.join("\n"))));
        task
    }
}
