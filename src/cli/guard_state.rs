//! Whether the guard is live and what gets past it, for `git fix hook` and `git fix status`.

use serde_json::{Value, json};

use crate::config::{self, Config, FILE_NAME, Scope};
use crate::error::Result;
use crate::hook::{self, GUARD_HOOKS};
use crate::ledger::claims::{Claims, Writer};
use crate::policy::guard::Rules;
use crate::repo::Repo;

const ALWAYS_PASSES: &str = "`git am` and plumbing such as `git commit-tree` run no hooks";

pub(super) struct State {
    pub live: bool,
    pub config: config::GuardConfig,
    routes: Vec<(&'static str, Option<String>)>,
    gaps: Vec<String>,
    /// Those of them that the user can close.
    pub setup_gaps: Vec<String>,
}

/// What the scope lets through, and whether that is everything just now.
fn scope_gaps(rules: &Rules<'_>) -> Vec<String> {
    let scope = rules.config.scope;
    let idle = |why| format!("scope `{scope}` protects nothing at present: {why}");
    let dot = "`git commit -- .` names a path, so it passes; scope `publish` closes that".into();
    match scope {
        Scope::Publish => Vec::new(),
        Scope::Shared if !rules.is_shared() => vec![
            idle("you have no writer id, and nobody has a claim"),
            "a person without a writer id can commit an agent's work that is not claimed".into(),
        ],
        Scope::Paths | Scope::Shared => vec![dot],
        Scope::Claims if rules.claims.of_others(rules.writer).next().is_none() => {
            vec![idle("no other writer has a claim")]
        }
        Scope::Claims => {
            vec!["a plain commit passes unless another writer has claimed one of its files".into()]
        }
        Scope::Warn | Scope::Off => vec![idle("no commit is refused for what it holds")],
    }
}

impl State {
    pub fn of(repo: &Repo) -> Result<Self> {
        let all = Config::committed(repo, repo.tree_of(repo.head()?.commit)?, &mut Vec::new())?;
        let (writer, claims) = (Writer::current(&all), Claims::load(&repo.store)?);
        let config = all.guard;
        let rules = Rules { repo, config: &config, claims: &claims, writer: writer.as_ref() };
        let mut gaps = hook::gaps(repo);
        let live = hook::is_live(repo);
        if Config::load(repo).is_ok_and(|on_disk| on_disk.guard != config) {
            gaps.push(format!(
                "the guard's keys in {FILE_NAME} count only once they are committed"
            ));
        }
        let setup_gaps = gaps.clone();
        gaps.extend(scope_gaps(&rules).into_iter().filter(|_| live));
        gaps.extend(live.then(|| ALWAYS_PASSES.into()));
        let routes = GUARD_HOOKS
            .iter()
            .map(|&name| (name.as_str(), hook::route(repo, name).map(|route| route.to_string())))
            .collect();
        Ok(Self { live, config, routes, gaps, setup_gaps })
    }

    pub fn json(&self) -> Value {
        let hooks: serde_json::Map<_, _> = self
            .routes
            .iter()
            .map(|(name, route)| ((*name).into(), route.is_some().into()))
            .collect();
        json!({"live": self.live, "scope": self.config.scope, "require_worktree": self.config.require_worktree, "hooks": hooks, "gaps": self.gaps})
    }

    pub fn headline(&self) -> String {
        let placement =
            if self.config.require_worktree { ", commits only in linked worktrees" } else { "" };
        if self.live {
            format!("the guard is live: scope {}{placement}", self.config.scope)
        } else {
            "the guard is not installed".into()
        }
    }

    pub fn text(&self) -> String {
        let route = |(name, route): &(_, Option<String>)| {
            format!(
                "  {name}: {}\n",
                route
                    .as_ref()
                    .map_or("does not run it".into(), |route| format!("runs it through {route}"))
            )
        };
        let gaps = self.gaps.iter().map(|gap| format!("gap: {gap}\n"));
        format!(
            "{}\n{}",
            self.headline(),
            self.routes.iter().map(route).chain(gaps).collect::<String>()
        )
    }
}
