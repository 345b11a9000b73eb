//! The second tier: the real `gh`, against a stand-in for GitHub on a socket of the test's own.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{FIRST, assert_all_suggestions_applied, threads};
use crate::reviews::project;
use crate::sandbox::{Ran, Sandbox};

#[derive(Default)]
struct Hub {
    threads: Vec<Value>,
    comments: Vec<Value>,
    posts: usize,
    /// The post that is refused.
    limit: Option<usize>,
    is_broken: bool,
    /// Of the pull request, if it is not open.
    state: Option<&'static str>,
}

/// Two nodes at a time, so that every list has several pages.
fn page(nodes: &[Value], after: &Value) -> Value {
    let from = after.as_str().map_or(0, |cursor| cursor.parse().unwrap());
    let to = nodes.len().min(from + 2);
    json!({"nodes": nodes[from..to], "pageInfo": {"hasNextPage": to < nodes.len(), "endCursor": to.to_string()}})
}

impl Hub {
    fn answer(&mut self, path: &str, body: &Value) -> (u16, Value) {
        let (query, after) =
            (body["query"].as_str().unwrap_or_default(), &body["variables"]["after"]);
        let comments =
            |thread: &Value, after| page(thread["comments"]["nodes"].as_array().unwrap(), after);
        let request =
            |fields: Value| (200, json!({"data": {"repository": {"pullRequest": fields}}}));
        if path != "/graphql" {
            if self.limit.take_if(|limit| *limit == self.posts).is_some() {
                return (403, json!({"message": "API rate limit exceeded"}));
            }
            let comment =
                json!({"body": body["body"], "viewerDidAuthor": true, "author": {"login": "us"}});
            let is_meant = |thread: &&mut Value| {
                path == format!(
                    "/repos/example/parcel/pulls/42/comments/{}/replies",
                    thread["comments"]["nodes"][0]["fullDatabaseId"].as_str().unwrap()
                )
            };
            match self.threads.iter_mut().find(is_meant) {
                Some(thread) => thread["comments"]["nodes"].as_array_mut().unwrap().push(comment),
                None if path == "/repos/example/parcel/issues/42/comments" => {
                    self.comments.push(comment)
                }
                None => return (404, json!({"message": "Not Found"})),
            }
            self.posts += 1;
            (201, json!({"id": 1}))
        } else if query.contains("headRefName") {
            request(
                json!({"number": 42, "state": self.state.unwrap_or("OPEN"), "url": "https://github.com/example/parcel/pull/42", "headRefName": "topic", "baseRefName": "main", "isCrossRepository": false}),
            )
        } else if self.is_broken {
            (200, json!({"errors": [{"message": "Something went wrong"}]}))
        } else if query.contains("node(id") {
            let thread =
                self.threads.iter().find(|thread| thread["id"] == body["variables"]["id"]).unwrap();
            (200, json!({"data": {"node": {"comments": comments(thread, after)}}}))
        } else if query.contains("reviewThreads") {
            let mut threads = page(&self.threads, after);
            threads["nodes"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .for_each(|thread| thread["comments"] = comments(thread, &Value::Null));
            request(json!({"reviewThreads": threads}))
        } else {
            request(json!({"comments": page(&self.comments, after)}))
        }
    }
}

fn serve(mut stream: UnixStream, hub: &Mutex<Hub>) {
    let mut reader = BufReader::new(stream.try_clone().unwrap());
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    if length.is_none() {
        // The size of the first chunk; the JSON after it says where it ends.
        reader.read_line(&mut String::new()).unwrap();
    }
    let body =
        serde_json::Deserializer::from_reader(reader.by_ref().take(length.unwrap_or(u64::MAX)))
            .into_iter()
            .next()
            .unwrap()
            .unwrap();
    let (status, reply) = hub.lock().unwrap().answer(head[0].split(' ').nth(1).unwrap(), &body);
    let reply = reply.to_string();
    write!(stream, "HTTP/1.1 {status} X\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{reply}", reply.len()).unwrap();
    let _ = reader.read_to_end(&mut Vec::new());
}

/// The sample project on the branch of pull request 42, with a bare repository as its remote.
fn pull_request() -> (Sandbox, Arc<Mutex<Hub>>) {
    let repo = project();
    repo.sh("git init -q --bare ../example/parcel.git; git remote add origin \"$HOME/example/parcel.git\"; git switch -qc topic; git push -q origin main topic");
    let socket = repo.home.join("hub");
    repo.write(
        "../.config/gh/config.yml",
        format!("version: 1\nhttp_unix_socket: {}\n", socket.display()),
    );
    let saved: Value =
        serde_json::from_slice(&std::fs::read(threads("graphql.json")).unwrap()).unwrap();
    let threads = saved["data"]["repository"]["pullRequest"]["reviewThreads"]["nodes"]
        .as_array()
        .unwrap()
        .clone();
    let (hub, listener) = (
        Arc::new(Mutex::new(Hub { threads, ..Hub::default() })),
        UnixListener::bind(socket).unwrap(),
    );
    let served = hub.clone();
    std::thread::spawn(move || {
        listener.incoming().for_each(|stream| serve(stream.unwrap(), &served))
    });
    (repo, hub)
}

const QUIET: &str =
    "export GH_REPO=example/parcel GH_NO_UPDATE_NOTIFIER=1 GH_TELEMETRY=0 DO_NOT_TRACK=1";

fn logged_in(repo: &Sandbox, script: &str) -> Ran {
    repo.run(&format!("{QUIET} GH_TOKEN=made-up; {script}"))
}

#[test]
#[ignore = "needs gh"]
fn a_missing_login_is_reported() {
    let (repo, _hub) = pull_request();
    repo.run(&format!("{QUIET}; git fix walk --pr 42 --yes"))
        .exits(128)
        .stderr_has("gh auth login");
}

#[test]
#[ignore = "needs gh"]
fn a_merged_or_closed_pull_request_is_refused() {
    let (repo, hub) = pull_request();
    for state in ["MERGED", "CLOSED"] {
        hub.lock().unwrap().state = Some(state);
        let ran = logged_in(&repo, "git fix pass run --pr 42 --test true");
        ran.exits(1).stderr_has(&format!("is {}", state.to_lowercase()));
    }
    assert_eq!((repo.commits(), hub.lock().unwrap().posts), (1, 0));
}

#[test]
#[ignore = "needs gh"]
fn unattended_a_walk_takes_only_trusted_threads() {
    let (repo, _hub) = pull_request();
    let walk = "git fix walk --pr 42 --yes --unsafe --test true --json";
    assert_eq!(logged_in(&repo, &format!("{walk} --author reviewer-a")).fates(), ["fixed"; 3]);
    assert_eq!(logged_in(&repo, walk).stderr_has("--trust").fates().len(), 7);
    logged_in(&repo, &format!("{walk} --trust review-bot")).ok();
    assert_all_suggestions_applied(&repo);
}

#[test]
#[ignore = "needs gh"]
fn an_error_from_github_is_passed_on() {
    let (repo, hub) = pull_request();
    let walk = "git fix walk --pr 42 --yes --unsafe --test true --json";
    hub.lock().unwrap().is_broken = true;
    logged_in(&repo, walk).exits(128).stderr_has("Something went wrong");
}

#[test]
#[ignore = "needs gh"]
fn replies_follow_the_push_and_are_never_posted_twice() {
    let (repo, hub) = pull_request();
    logged_in(&repo, "git fix pass run --pr 42 --trust review-bot --test true").ok();
    logged_in(&repo, "git fix pass finish").exits(1).stderr_has("--push");
    hub.lock().unwrap().limit = Some(3);
    logged_in(&repo, "git fix pass finish --push").exits(128).stderr_has("rate limit");
    logged_in(&repo, "git fix pass finish --push").ok();
    assert_eq!(
        (hub.lock().unwrap().posts, repo.sh("git -C ../example/parcel.git rev-parse topic")),
        (8, repo.sh("git rev-parse HEAD"))
    );
    assert!(
        hub.lock().unwrap().comments[0]["body"]
            .as_str()
            .unwrap()
            .starts_with("Answered 7 review threads in 1 commit. Left for later: 1.")
    );
}

#[test]
#[ignore = "needs gh"]
fn an_answered_thread_is_handed_over_again_if_it_is_named_or_someone_else_replies() {
    let (repo, hub) = pull_request();
    logged_in(&repo, "git fix pass run --pr 42 --trust review-bot --test true").ok();
    logged_in(&repo, "git fix pass finish --push").ok();
    let forged = json!({"body": "<!-- git-fix:0 -->", "viewerDidAuthor": false, "author": null});
    hub.lock().unwrap().threads[1]["comments"]["nodes"].as_array_mut().unwrap().push(forged);
    let handed = |flags: &str| {
        logged_in(
            &repo,
            &format!("git fix pass begin --pr 42 --json {flags}; git fix pass abort >&2"),
        )
        .json()["threads"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!((handed(""), handed(&format!("--id {FIRST}"))), (2, 1));
}

/// A pass exported to `../pass.json`, and `../job`: a shallow, detached clone with no identity.
fn exported() -> (Sandbox, Arc<Mutex<Hub>>) {
    let (repo, hub) = pull_request();
    logged_in(&repo, "git fix pass run --pr 42 --test true; git fix pass export ../pass.json").ok();
    repo.sh("git clone -q --depth 1 -b topic \"file://$HOME/example/parcel.git\" ../job; git -C ../job checkout -q --detach; git config --global --remove-section user");
    (repo, hub)
}

fn import(repo: &Sandbox) -> Ran {
    logged_in(repo, "cd ../job; git fix pass finish --import ../pass.json --pr 42 --push")
}

#[test]
#[ignore = "needs gh"]
fn another_job_finishes_an_export_and_a_second_import_posts_nothing() {
    let (repo, hub) = exported();
    import(&repo).ok();
    import(&repo).ok();
    assert_eq!(hub.lock().unwrap().posts, 7);
    assert_eq!(
        repo.sh("git -C ../example/parcel.git rev-parse topic"),
        repo.sh("git rev-parse HEAD")
    );
}

#[test]
#[ignore = "needs gh"]
fn an_export_that_answers_an_unknown_thread_is_refused() {
    let (repo, hub) = exported();
    repo.write("../pass.json", repo.read("../pass.json").replace(FIRST, "PRRT_other"));
    import(&repo).exits(1).stdout_has("not a thread that was handed over");
    assert_eq!(hub.lock().unwrap().posts, 0);
}

#[test]
#[ignore = "needs gh"]
fn an_export_is_refused_while_the_branch_has_moved() {
    let (repo, hub) = exported();
    repo.sh("git push -q origin $(git -c user.name=T -c user.email=t@example.invalid commit-tree -p HEAD~ -m moved HEAD~^{tree}):refs/heads/topic");
    import(&repo).exits(1).stderr_has("has moved");
    assert_eq!(hub.lock().unwrap().posts, 0);
    repo.sh("git push -qf origin HEAD~:topic");
    import(&repo).ok();
    assert_eq!(hub.lock().unwrap().posts, 7);
}

#[test]
#[ignore = "needs gh"]
fn a_run_of_an_open_pass_takes_only_trusted_threads_too() {
    let (repo, _hub) = pull_request();
    let ran =
        logged_in(&repo, "git fix pass begin --pr 42 >&2; git fix pass run --test true --json")
            .ok();
    assert_eq!(ran.fates().len(), 7);
}

#[test]
fn a_missing_gh_is_named() {
    let repo = project();
    repo.run("mkdir ../bin; ln -s \"$(command -v git)\" \"$(command -v git-fix)\" ../bin; PATH=$HOME/bin git-fix walk --pr --yes").exits(2).stderr_has("`gh` is not installed");
}

#[test]
#[ignore = "needs gh"]
fn commits_from_before_the_pass_are_not_pushed_with_it() {
    let (repo, hub) = pull_request();
    repo.sh("git switch -qc trial; git commit -q --allow-empty -m 'Do not push'");
    logged_in(&repo, "git fix pass run --pr 42 --test true").ok().stderr_has("branch is topic");
    logged_in(&repo, "git fix pass finish --push").exits(1).stderr_has("not on topic");
    assert_eq!(
        (hub.lock().unwrap().posts, repo.sh("git -C ../example/parcel.git rev-parse topic")),
        (0, repo.sh("git rev-parse topic"))
    );
}

#[test]
#[ignore = "needs gh"]
fn each_post_is_known_by_its_own_words() {
    let (repo, hub) = pull_request();
    for reason in ["first", "second"] {
        let block = format!("git fix pass begin --pr 42; git fix pass block -m {reason}");
        logged_in(&repo, &format!("{block}; git fix pass finish")).ok();
    }
    hub.lock().unwrap().limit = Some(3);
    let answer = |words| {
        format!("git fix pass answer PRRT_kwDOExample42T02 -m {words}; git fix pass finish")
    };
    logged_in(&repo, &format!("git fix pass begin --pr 42; git fix pass answer {FIRST} -m Yes."))
        .ok();
    logged_in(&repo, &answer("No.")).exits(128);
    logged_in(&repo, &answer("Maybe.")).ok();
    assert_eq!(hub.lock().unwrap().posts, 5);
}
