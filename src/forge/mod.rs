//! GitHub, through `gh`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::error::{Context as _, Error, Result};
use crate::process::Exec;
use crate::repo::Repo;
use crate::report::threads::{self, Comment};

const COMMENTS: &str = "pageInfo { hasNextPage endCursor } nodes { fullDatabaseId author { __typename login } authorAssociation viewerDidAuthor state isMinimized body diffHunk }";
const THREAD: &str = "id isResolved isOutdated path line startLine originalLine originalStartLine diffSide startDiffSide";

/// A cursor that never ends must not keep us asking.
const MAX_PAGES: usize = 1000;

/// Which pull request: a number, or the current branch's.
pub type Which = Option<u64>;

#[derive(Debug, Clone)]
pub struct PullRequest {
    dir: PathBuf,
    host: String,
    /// `owner/name` of the repository that it is made against.
    pub repository: String,
    pub number: u64,
    pub head_branch: String,
    pub base_branch: String,
    /// `owner/name` of the fork that its branch is in.
    pub fork: Option<String>,
}

fn gh(dir: &std::path::Path, args: &[&str], input: Option<&Value>) -> Result<Value> {
    if which::which("gh").is_err() {
        return Err(Error::input("no-gh", "GitHub's `gh` is not installed")
            .hint("install it and run `gh auth login`, or give the threads as a saved JSON file"));
    }
    let call = Exec::new("gh")
        .args(args)
        .dir(dir)
        .env("GH_PROMPT_DISABLED", "1")
        .env("NO_COLOR", "1")
        .without_env("CLICOLOR_FORCE")
        .without_env("GH_FORCE_TTY");
    let output = input
        .into_iter()
        .fold(call, |call, input| call.input(input.to_string()))
        .foreground()
        .output()?;
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if output.succeeded() && reply["errors"].is_null() && !reply.is_null() {
        return Ok(reply);
    }
    let said =
        reply["errors"][0]["message"].as_str().map_or_else(|| output.complaint(), str::to_owned);
    let failure = |code, hint: &str| Error::system(code, format!("gh failed: {said}")).hint(hint);
    Err(match said.to_lowercase() {
        said if output.code == Some(4)
            || said.contains("auth login")
            || said.contains("bad credentials") =>
        {
            failure("no-login", "log in with `gh auth login`")
        }
        said if said.contains("rate limit") => failure(
            "rate-limit",
            "wait for the limit to reset, then run it again; nothing is posted twice",
        ),
        _ => failure("github", "run it again when that is mended; nothing is posted twice"),
    })
}

impl PullRequest {
    pub fn find(repo: &Repo, which: Which) -> Result<Self> {
        let number = which.map(|number| number.to_string());
        let fields = "url,state,headRefName,baseRefName,isCrossRepository,headRepository,headRepositoryOwner";
        let args: Vec<_> =
            ["pr", "view"].into_iter().chain(number.as_deref()).chain(["--json", fields]).collect();
        let found = gh(&repo.root, &args, None)?;
        let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let url = word(&found["url"]);
        let [_, _, host, owner, name, "pull", number] = url.split('/').collect::<Vec<_>>()[..]
        else {
            return Err(&url).cannot("read", "the pull request's address");
        };
        if let Some(state @ ("MERGED" | "CLOSED")) = found["state"].as_str() {
            let problem = format!("pull request {number} is {}", state.to_lowercase());
            return Err(Error::refused("not-open", problem).hint("name an open one with `--pr N`"));
        }
        let fork = format!(
            "{}/{}",
            word(&found["headRepositoryOwner"]["login"]),
            word(&found["headRepository"]["name"])
        );
        Ok(Self {
            dir: repo.root.clone(),
            host: host.into(),
            repository: format!("{owner}/{name}"),
            number: number.parse().cannot("read", "the pull request's number")?,
            head_branch: word(&found["headRefName"]),
            base_branch: word(&found["baseRefName"]),
            fork: (found["isCrossRepository"] == true).then_some(fork),
        })
    }

    fn api(&self, endpoint: &str, body: &Value) -> Result<Value> {
        gh(
            &self.dir,
            &["api", "--hostname", &self.host, "--method", "POST", endpoint, "--input", "-"],
            Some(body),
        )
    }

    /// All the nodes of the connection at `pointer`, from the page after `after` on.
    fn nodes(
        &self,
        query: &str,
        mut variables: Value,
        pointer: &str,
        mut after: Value,
    ) -> Result<Vec<Value>> {
        let mut nodes = Vec::new();
        for _ in 0..MAX_PAGES {
            variables["after"] = after;
            let reply = self.api("graphql", &json!({"query": query, "variables": variables}))?;
            let page = reply
                .pointer(pointer)
                .filter(|page| page["nodes"].is_array())
                .ok_or("it has no such pull request")
                .cannot("read", "GitHub's reply")?;
            nodes.extend(page["nodes"].as_array().into_iter().flatten().cloned());
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok(nodes);
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
        Err("its pages never end").cannot("read", "GitHub's reply")
    }

    fn own_nodes(&self, connection: &str, selection: &str) -> Result<Vec<Value>> {
        let (owner, name) = self.repository.split_once('/').unwrap_or_default();
        let query = format!(
            "query($owner: String!, $name: String!, $number: Int!, $after: String) {{ repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ \
             {connection}(first: 50, after: $after) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {selection} }} }} }} }} }}"
        );
        self.nodes(
            &query,
            json!({"owner": owner, "name": name, "number": self.number}),
            &format!("/data/repository/pullRequest/{connection}"),
            Value::Null,
        )
    }

    /// Every thread with every comment, as JSON that the report reader takes.
    pub fn threads(&self) -> Result<String> {
        let mut threads = self.own_nodes(
            "reviewThreads",
            &format!("{THREAD} comments(first: 50) {{ {COMMENTS} }}"),
        )?;
        let query = format!(
            "query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequestReviewThread {{ comments(first: 100, after: $after) {{ {COMMENTS} }} }} }} }}"
        );
        for thread in threads
            .iter_mut()
            .filter(|thread| thread["comments"]["pageInfo"]["hasNextPage"] == true)
        {
            let more = self.nodes(
                &query,
                json!({"id": thread["id"]}),
                "/data/node/comments",
                thread["comments"]["pageInfo"]["endCursor"].clone(),
            )?;
            thread["comments"]["nodes"]
                .as_array_mut()
                .into_iter()
                .for_each(|nodes| nodes.extend(more.clone()));
            thread["comments"]["pageInfo"].take();
        }
        Ok(json!({"reviewThreads": {"nodes": threads}}).to_string())
    }

    /// The comments on the pull request as a whole.
    pub fn comments(&self) -> Result<Vec<Comment>> {
        Ok(self
            .own_nodes("comments", "viewerDidAuthor body")?
            .iter()
            .map(|comment| threads::comment(comment, None))
            .collect())
    }

    /// `first` is the number of the thread's first comment, the only one that takes replies.
    pub fn reply(&self, first: &str, body: &str) -> Result<()> {
        self.api(
            &format!("repos/{}/pulls/{}/comments/{first}/replies", self.repository, self.number),
            &json!({"body": body}),
        )
        .map(drop)
    }

    pub fn comment(&self, body: &str) -> Result<()> {
        self.api(
            &format!("repos/{}/issues/{}/comments", self.repository, self.number),
            &json!({"body": body}),
        )
        .map(drop)
    }

    /// The remote, or else the address, of the repository with this `owner/name`.
    fn remote_of(&self, repo: &Repo, repository: &str) -> Option<String> {
        let is_it = |url: &str| {
            url.to_lowercase()
                .trim_end_matches('/')
                .trim_end_matches(".git")
                .strip_suffix(&repository.to_lowercase())
                .is_some_and(|host| host.ends_with(['/', ':']))
        };
        let named = |(key, url): (&str, &str)| {
            key.strip_prefix("remote.")?
                .strip_suffix(".url")
                .filter(|_| is_it(url))
                .map(str::to_owned)
        };
        repo.settings.all().find_map(named).or_else(|| {
            (repository != self.repository)
                .then(|| format!("https://{}/{repository}.git", self.host))
        })
    }

    pub fn base_remote(&self, repo: &Repo) -> String {
        self.remote_of(repo, &self.repository).unwrap_or_else(|| "origin".into())
    }

    pub fn head_remote(&self, repo: &Repo) -> String {
        self.fork
            .as_ref()
            .and_then(|fork| self.remote_of(repo, fork))
            .unwrap_or_else(|| self.base_remote(repo))
    }
}
