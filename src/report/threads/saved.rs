//! Review threads in the shapes that people save them in: GitHub's GraphQL and REST replies, what `jq`
//! leaves of those, and pages back to back.

use std::collections::HashMap;

use serde_json::Value;

use super::hunk;
use crate::report::{Fault, Read};

/// Hidden in each reply of ours. It counts only in a comment of our own account.
pub const MARKER: &str = "<!-- git-fix:";

#[derive(Debug, Clone)]
pub struct Comment {
    /// As the REST API knows it.
    pub number: Option<String>,
    /// `None` for a deleted account.
    pub login: Option<String>,
    pub is_bot: bool,
    /// Whether it is by an owner, a member or a collaborator, if the report says.
    pub is_insider: Option<bool>,
    pub is_ours: bool,
    /// It is submitted, and nobody has hidden it.
    pub is_shown: bool,
    pub body: String,
    pub hunk: String,
}

#[derive(Debug, Clone)]
pub struct Thread {
    pub id: Option<String>,
    pub is_resolved: bool,
    pub path: Option<String>,
    /// The first and the last.
    pub lines: Option<(u32, u32)>,
    /// Its lines are not known to be in the new version of the file.
    pub is_on_old_side: bool,
    pub comments: Vec<Comment>,
    /// Its later comments are on a page that was not saved.
    pub is_cut_short: bool,
}

#[derive(Default)]
pub struct Saved {
    pub threads: Vec<Thread>,
    /// The last page says that another follows.
    pub is_cut_short: bool,
    /// Which thread each comment of the REST API is in.
    by_comment: HashMap<String, usize>,
}

impl Comment {
    pub fn has_marker(&self, key: &str) -> bool {
        self.is_ours && self.body.contains(&format!("{MARKER}{key}"))
    }
}

impl Thread {
    /// The REST API knows a thread only by its first comment.
    pub fn is_known_as(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
            || self.comments.first().is_some_and(|first| first.number.as_deref() == Some(id))
    }
}

fn any<'a>(object: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().map(|key| &object[key]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_u64().map(|number| number.to_string()))
}

/// Of a list, or of a GraphQL connection.
fn items(value: &Value) -> Vec<&Value> {
    let list = any(value, &["nodes", "edges"]).as_array().or(value.as_array());
    list.into_iter().flatten().map(|item| item.get("node").unwrap_or(item)).collect()
}

/// Where there is no word of a next page, the count of all may tell.
fn has_more(connection: &Value, given: usize) -> bool {
    let by_count = connection["totalCount"].as_u64().is_some_and(|all| all > given as u64);
    connection["pageInfo"]["hasNextPage"].as_bool().unwrap_or(by_count)
}

pub fn comment(value: &Value, viewer: Option<&str>) -> Comment {
    let author = any(value, &["author", "user", "login", "user_login", "reviewer"]);
    let login = text(author.get("login").unwrap_or(author));
    let association = any(value, &["authorAssociation", "author_association"]).as_str();
    Comment {
        number: text(any(value, &["fullDatabaseId", "databaseId", "commentId", "id"])),
        is_bot: any(author, &["__typename", "type"]) == "Bot"
            || login
                .as_ref()
                .is_some_and(|login| login.ends_with("[bot]") || login.ends_with("-bot")),
        is_insider: association.map(|it| matches!(it, "OWNER" | "MEMBER" | "COLLABORATOR")),
        is_ours: value["viewerDidAuthor"] == true
            || (viewer.is_some() && login.as_deref() == viewer),
        is_shown: value["state"] != "PENDING"
            && value["pullRequestReview"]["state"] != "PENDING"
            && value["isMinimized"] != true,
        body: value["body"].as_str().unwrap_or_default().replace("\r\n", "\n"),
        hunk: text(any(value, &["diffHunk", "diff_hunk"])).unwrap_or_default(),
        login,
    }
}

/// `first` is the first comment, which has the place in some shapes.
fn thread(value: &Value, first: &Value, comments: Vec<Comment>) -> Thread {
    let field = |keys: &[&str]| {
        Some(any(value, keys)).filter(|found| !found.is_null()).unwrap_or_else(|| any(first, keys))
    };
    let number = |keys: &[&str]| text(field(keys))?.parse::<u32>().ok().filter(|&line| line > 0);
    let start = number(&["startLine", "start_line"]);
    let original_start = number(&["originalStartLine", "original_start_line"]);
    // An outdated thread has only the lines that it was written on.
    let ends = number(&["line"]).map(|last| (start, last));
    let ends = ends.or_else(|| Some((original_start, number(&["originalLine", "original_line"])?)));
    let mut is_on_old_side = field(&["diffSide", "side"]) == "LEFT";
    let lines = ends.map(|(first, last)| match first {
        // It was dragged from a removed line to an added one, and its start counts in the old file.
        Some(old) if !is_on_old_side && field(&["startDiffSide", "start_side"]) == "LEFT" => {
            let hunk = comments.first().map_or("", |first| &first.hunk);
            let count = hunk::new_lines_from(hunk, original_start.unwrap_or(old));
            let first = count
                .and_then(|count| last.checked_sub(count.checked_sub(1)?))
                .filter(|&it| it > 0);
            is_on_old_side = first.is_none();
            (first.unwrap_or(last), last)
        }
        first => (first.unwrap_or(last).min(last), last),
    });
    Thread {
        id: text(any(value, &["id", "threadId", "thread_id"])),
        is_resolved: any(value, &["isResolved", "is_resolved", "resolved"]) == true,
        path: text(field(&["path", "file"])),
        lines,
        is_on_old_side,
        is_cut_short: has_more(&value["comments"], comments.len()),
        comments,
    }
}

fn is_list(value: &Value) -> bool {
    value.is_array() || any(value, &["nodes", "edges"]).is_array()
}

/// The keys under which threads may lie, at any depth.
pub const WRAPPERS: [&str; 8] = [
    "data",
    "repository",
    "pullRequest",
    "reviewThreads",
    "review_threads",
    "threads",
    "node",
    "review_comments",
];

fn threads_in(document: &Value) -> Option<&Value> {
    let inner = || WRAPPERS.iter().find_map(|key| threads_in(document.get(key)?));
    if is_list(document) { Some(document) } else { inner() }
}

impl Saved {
    pub(in crate::report) fn parse(json: &str) -> Read<Self> {
        let mut saved = Self::default();
        for document in serde_json::Deserializer::from_str(json).into_iter() {
            saved.add(&document?, None)?;
        }
        Ok(saved)
    }

    /// A page, a list of pages as from `gh api --slurp`, a thread or a comment.
    fn add(&mut self, value: &Value, viewer: Option<&str>) -> Read {
        if let Some(error) = items(&value["errors"]).first() {
            let message = error["message"].as_str().unwrap_or_default();
            return Err(Fault::Malformed(format!("it is an error from GitHub: {message}")));
        }
        let viewer = value["data"]["viewer"]["login"].as_str().or(viewer);
        if let Some(list) = threads_in(value) {
            items(list).into_iter().try_for_each(|item| self.add(item, viewer))?;
            if !list.is_array() {
                self.is_cut_short = has_more(list, self.threads.len());
            }
        } else if is_list(&value["comments"]) {
            let comments = items(&value["comments"]);
            let first = comments.first().copied().unwrap_or(value);
            let comments = comments.into_iter().map(|it| comment(it, viewer)).collect();
            self.threads.push(thread(value, first, comments));
        } else if value["body"].is_string() {
            self.add_comment(value, comment(value, viewer));
        } else if !value.is_null() {
            return Err(Fault::Malformed(
                "it holds no review threads, or a comment has no `body`".into(),
            ));
        }
        Ok(())
    }

    fn add_comment(&mut self, value: &Value, comment: Comment) {
        let replied_to = text(any(value, &["in_reply_to_id", "in_reply_to", "reply_to"]));
        let known = replied_to.and_then(|number| self.by_comment.get(&number).copied());
        let index = known.unwrap_or(self.threads.len());
        self.by_comment.extend(comment.number.clone().map(|number| (number, index)));
        match self.threads.get_mut(index) {
            Some(thread) => thread.comments.push(comment),
            None => self.threads.push(thread(value, value, vec![comment])),
        }
    }
}
