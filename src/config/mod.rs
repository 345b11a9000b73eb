//! Configuration: the user's file, under the repository's, under the clone's own.
//!
//! Each file is checked by itself before they are merged, so an error names the file at fault.
//!
//! - `keys`: every key, from which the schema and the manual are made.
//! - `layer`: reading and checking one file.
//! - `unknown`: finding the keys that the schema does not have.
//! - `position`: finding the line of a key.

mod keys;
mod layer;
mod position;
mod unknown;

use std::path::PathBuf;

use serde_yaml::{Mapping, Value};

pub use keys::{AgentConfig, Config, GateConfig, GuardConfig, PassConfig, Scope, WipMode};
use layer::Layer;

use crate::error::{Context as _, Error, Result};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::store;

pub const FILE_NAME: &str = ".git-fix.yaml";
pub const MAX_BYTES: u64 = 1024 * 1024;

/// The JSON schema of a configuration file.
pub fn schema() -> String {
    let mut schema = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Config>();
    schema.insert("title".into(), FILE_NAME.into());
    // A section whose entries are all commented out is null, and sets nothing.
    for key in schema
        .get_mut("properties")
        .and_then(|keys| keys.as_object_mut())
        .into_iter()
        .flat_map(|keys| keys.values_mut())
    {
        if let Some(kind) = key.get_mut("type").filter(|kind| kind.is_string()) {
            *kind = serde_json::json!([kind, "null"]);
        }
    }
    format!("{:#}\n", schema.as_value())
}

fn user_layer() -> Result<Option<Layer>> {
    let Some(folder) = store::user_folder("XDG_CONFIG_HOME", ".config") else { return Ok(None) };
    Layer::read(&folder.join("git-fix/config.yaml"))
}

fn committed_layer(repo: &Repo, tree: Oid) -> Result<Option<Layer>> {
    let Some(path) = RepoPath::new(FILE_NAME) else { return Ok(None) };
    let entry = repo.file_entry(tree, &path)?.filter(|entry| entry.mode.is_regular());
    entry.map(|entry| Layer::new(FILE_NAME, &repo.blob(entry.id)?)).transpose()
}

fn clone_file(repo: &Repo) -> PathBuf {
    repo.store.shared.join("config.yaml")
}

/// Sections merge key by key. Anything else replaces, except that protection only ever grows.
fn overlay(base: &mut Mapping, over: Mapping) {
    for (key, value) in over {
        let grows = key == "protected";
        match (base.get_mut(&key), value) {
            (Some(Value::Mapping(base)), Value::Mapping(over)) => overlay(base, over),
            (Some(Value::Sequence(base)), Value::Sequence(over)) if grows => base.extend(over),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

impl Config {
    /// With the repository's part as the work tree has it. An unknown key is an error.
    pub fn load(repo: &Repo) -> Result<Self> {
        Self::from_text(&Self::load_as_text(repo)?)
    }

    /// The settings as `load` finds them now, in one text for `from_text`.
    pub fn load_as_text(repo: &Repo) -> Result<String> {
        let shared = Layer::read_as(FILE_NAME, &repo.root.join(FILE_NAME))?;
        let layers = [user_layer()?, shared, Layer::read(&clone_file(repo))?];
        Self::merge(layers.iter().flatten().map(Layer::keys).collect::<Result<_>>()?)
    }

    pub fn from_text(merged: &str) -> Result<Self> {
        serde_yaml::from_str(merged).map_err(|cause| Error::input("bad-config", cause.to_string()))
    }

    /// With the repository's part as `tree` has it, so that an uncommitted edit cannot loosen the
    /// rules. An unknown key only warns: a teammate's newer key must not stop every commit.
    pub fn committed(repo: &Repo, tree: Oid, warnings: &mut Vec<String>) -> Result<Self> {
        let mut layers = Vec::new();
        if let Some(user) = user_layer()? {
            layers.push(user.known_keys(warnings)?);
        }
        if let Some(shared) = committed_layer(repo, tree)? {
            match shared.known_keys(warnings) {
                Ok(keys) => layers.push(keys),
                // The commit that repairs a broken file must be possible.
                Err(error) => {
                    warnings.push(format!("the committed configuration is not used: {error}"));
                }
            }
        }
        if let Some(clone) = Layer::read(&clone_file(repo))? {
            layers.push(clone.known_keys(warnings)?);
        }
        Self::from_text(&Self::merge(layers)?)
    }

    /// Later layers win.
    fn merge(layers: Vec<Mapping>) -> Result<String> {
        let mut keys = Mapping::new();
        for layer in layers {
            overlay(&mut keys, layer);
        }
        layer::to_text(keys).cannot("read", "the configuration")
    }
}

/// Whether any file says which scope the guard has.
pub fn sets_guard_scope(repo: &Repo) -> bool {
    let text = Config::load_as_text(repo).unwrap_or_default();
    let keys: Value = serde_yaml::from_str(&text).unwrap_or_default();
    !keys["guard"]["scope"].is_null()
}

/// Sets keys under `guard:` in the clone's own file. Comments survive unless it had that section.
pub fn set_guard_keys(repo: &Repo, guard: Mapping) -> Result<()> {
    let file = clone_file(repo);
    let layer = Layer::read(&file)?;
    let mut keys = layer.as_ref().map(Layer::keys).transpose()?.unwrap_or_default();
    let mut kept = layer.map(|layer| layer.text).unwrap_or_default();
    if kept.contains("guard") || kept.trim_start().starts_with('{') {
        kept.clear();
    } else {
        keys.clear();
    }
    overlay(&mut keys, Mapping::from_iter([("guard".into(), Value::Mapping(guard))]));
    let added = serde_yaml::to_string(&keys).cannot("write", file.display())?;
    store::write(&file, format!("{}\n{added}", kept.trim_end()).trim_start().as_bytes())
}
