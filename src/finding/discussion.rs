//! What only a pull request's thread has: who said what, and whose words are passed on.

use crate::text;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Discussion {
    pub author: String,
    /// Of those who opened it and who made its suggestion, the ones from outside the project.
    pub outsiders: Vec<String>,
    pub remarks: Vec<Remark>,
    /// Replies follow the suggestion, or are missing from the report, and may withdraw it.
    pub is_contested: bool,
    /// The trailer for a person whose suggestion is applied.
    pub credit: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Remark {
    pub author: String,
    pub body: String,
    /// The report says that its author is no owner, member or collaborator.
    pub is_by_outsider: bool,
    /// It is a reply that `git fix` posted.
    pub is_ours: bool,
}

/// GitHub's two APIs differ in whether an app's login ends in `[bot]`.
pub fn has_login(logins: &[String], login: &str) -> bool {
    let login = login.trim_end_matches("[bot]");
    logins.iter().any(|known| known.trim_end_matches("[bot]").eq_ignore_ascii_case(login))
}

impl Discussion {
    /// Whoever takes a thread takes the words of the one who opened it. `None` hears everyone.
    fn heard(&self, trusted: Option<&[String]>) -> impl Iterator<Item = &Remark> {
        let is_heard = move |(number, remark): &(usize, &Remark)| {
            *number == 0
                || remark.is_ours
                || !remark.is_by_outsider
                || (remark.author == self.author
                    && self.remarks[0].is_by_outsider
                    && remark.author != "ghost")
                || trusted.is_none_or(|trusted| has_login(trusted, &remark.author))
        };
        self.remarks.iter().enumerate().filter(is_heard).map(|(_, remark)| remark)
    }

    /// Whether the last word is ours, of those that are heard.
    pub fn is_answered(&self, trusted: Option<&[String]>) -> bool {
        self.heard(trusted).last().is_some_and(|last| last.is_ours)
    }

    /// The comments that are heard, and how many are not.
    pub fn text(&self, trusted: Option<&[String]>) -> String {
        let mut said =
            Vec::from_iter(self.heard(trusted).map(|it| format!("{}: {}", it.author, it.body)));
        let others = self.remarks.len() - said.len();
        if others > 0 {
            said.push(format!(
                "(Left out: {} from outside the project.)",
                text::count(others, "comment")
            ));
        }
        said.join("\n\n")
    }
}
