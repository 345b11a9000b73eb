//! Review threads in the shapes that people save them in: GitHub's GraphQL and REST replies, a
//! bare array, and pages back to back.

use serde_json::Value;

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
    /// An owner, a member or a collaborator.
    pub is_insider: bool,
    pub is_ours: bool,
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
    /// It is about lines that the pull request removes.
    pub is_on_old_side: bool,
    pub comments: Vec<Comment>,
}

impl Comment {
    pub fn has_marker(&self, key: &str) -> bool {
        self.is_ours && self.body.contains(&format!("{MARKER}{key}"))
    }
}

impl Thread {
    /// Whether the last word is ours.
    pub fn is_answered(&self) -> bool {
        self.comments.last().is_some_and(|last| last.has_marker(""))
    }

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

fn items(value: &Value) -> &[Value] {
    value.as_array().or(value["nodes"].as_array()).map_or(&[], Vec::as_slice)
}

pub fn comment(value: &Value, viewer: Option<&str>) -> Comment {
    let author =
        Some(any(value, &["author", "user"])).filter(|author| author.is_object()).unwrap_or(value);
    let login = text(any(author, &["login", "author"]));
    let association = any(value, &["authorAssociation", "author_association"]).as_str();
    Comment {
        number: text(any(value, &["fullDatabaseId", "databaseId", "commentId", "id"])),
        is_bot: any(author, &["__typename", "type"]) == "Bot"
            || login
                .as_ref()
                .is_some_and(|login| login.ends_with("[bot]") || login.ends_with("-bot")),
        is_insider: matches!(association, Some("OWNER" | "MEMBER" | "COLLABORATOR")),
        is_ours: value["viewerDidAuthor"] == true
            || (viewer.is_some() && login.as_deref() == viewer),
        body: value["body"].as_str().unwrap_or_default().replace("\r\n", "\n"),
        hunk: text(any(value, &["diffHunk", "diff_hunk"])).unwrap_or_default(),
        login,
    }
}

/// `first` is the first comment, which has the place in some shapes.
fn thread(value: &Value, first: &Value, comments: Vec<Comment>) -> Thread {
    let field = |keys: &[&str]| {
        Some(any(value, keys))
            .filter(|found| !found.is_null())
            .unwrap_or_else(|| any(first, keys))
            .clone()
    };
    let number = |keys: &[&str]| u32::try_from(field(keys).as_u64()?).ok().filter(|&line| line > 0);
    let lines = |last: &[&str], first: &[&str]| {
        number(last).map(|last| (number(first).unwrap_or(last).min(last), last))
    };
    Thread {
        id: text(&value["id"]),
        is_resolved: any(value, &["isResolved", "resolved"]) == true,
        path: text(&field(&["path"])),
        // An outdated thread has only the lines that it was written on.
        lines: lines(&["line"], &["startLine", "start_line"]).or_else(|| {
            lines(&["originalLine", "original_line"], &["originalStartLine", "original_start_line"])
        }),
        is_on_old_side: field(&["diffSide", "side"]) == "LEFT",
        comments,
    }
}

fn threads_in(document: &Value) -> Option<&Value> {
    let inner = || {
        ["data", "repository", "pullRequest", "reviewThreads"]
            .iter()
            .find_map(|key| threads_in(document.get(key)?))
    };
    if document.is_array() || document["nodes"].is_array() { Some(document) } else { inner() }
}

fn add(document: &Value, threads: &mut Vec<Thread>) -> Read {
    if let Some(error) = items(&document["errors"]).first() {
        return Err(Fault::Malformed(format!(
            "it is an error from GitHub: {}",
            error["message"].as_str().unwrap_or_default()
        )));
    }
    let viewer = document["data"]["viewer"]["login"].as_str();
    for item in items(
        threads_in(document)
            .ok_or_else(|| Fault::Malformed("it holds no review threads".into()))?,
    ) {
        let replied_to = text(&item["in_reply_to_id"]);
        match &item["comments"] {
            // `gh api --slurp` puts its pages in an array.
            _ if item.is_array() || item.get("data").is_some() => add(item, threads)?,
            Value::Null => match threads.iter_mut().rev().find(|thread| {
                replied_to.is_some()
                    && thread.comments.iter().any(|known| known.number == replied_to)
            }) {
                Some(thread) => thread.comments.push(comment(item, viewer)),
                None => threads.push(thread(item, item, vec![comment(item, viewer)])),
            },
            comments => {
                let comments = items(comments);
                threads.push(thread(
                    item,
                    comments.first().unwrap_or(item),
                    comments.iter().map(|value| comment(value, viewer)).collect(),
                ));
            }
        }
    }
    Ok(())
}

pub(in crate::report) fn parse(json: &str) -> Read<Vec<Thread>> {
    let mut threads = Vec::new();
    for document in serde_json::Deserializer::from_str(json).into_iter() {
        add(&document?, &mut threads)?;
    }
    Ok(threads)
}
