//! Configuration: the user's file, under the repository's, under the clone's own.

mod keys;

use std::path::{Path, PathBuf};

use serde_yaml::{Mapping, Value};

pub use keys::{
    AgentConfig, CommitConfig, Config, GateConfig, GuardConfig, PassConfig, Scope, Timeout, WipMode,
};

use crate::error::{Context as _, Error, Result};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::{store, text};

pub const FILE_NAME: &str = ".git-fix.yaml";
pub const MAX_BYTES: u64 = 1024 * 1024;

struct Layer {
    name: String,
    bytes: Vec<u8>,
}

impl Layer {
    fn new(name: String, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::input(
                "limit",
                format!("{name} is larger than the limit of 1 MiB for a configuration"),
            ));
        }
        Ok(Self { name, bytes })
    }

    fn file(path: &Path, name: String) -> Result<Option<Self>> {
        store::read_up_to(path, MAX_BYTES + 1)?.map(|bytes| Self::new(name, bytes)).transpose()
    }

    fn own(path: &Path) -> Result<Option<Self>> {
        Self::file(path, path.display().to_string())
    }

    /// With `warnings`, an unknown key is noted there and dropped.
    fn parse(&self, mut warnings: Option<&mut Vec<String>>) -> Result<Mapping> {
        let mut text = text::decode(&self.bytes).into_owned();
        let mut keys = serde_yaml::from_str::<Option<Mapping>>(&text)
            .map_err(|e| self.error(&e))?
            .unwrap_or_default();
        while let Err(cause) = serde_yaml::from_str::<Option<Config>>(&text) {
            let error = self.error(&cause);
            let said = cause.to_string();
            match (warnings.as_deref_mut(), Unknown::parse(&said)) {
                (Some(warnings), Some(unknown)) if unknown.remove_from(&mut keys) => {
                    warnings.push(error.message)
                }
                _ => return Err(error),
            }
            text = serde_yaml::to_string(&keys).cannot("read", &self.name)?;
        }
        // A key with nothing after it, such as one whose entries are commented out, sets nothing.
        keys.retain(|_, value| !value.is_null());
        Ok(keys)
    }

    fn error(&self, cause: &serde_yaml::Error) -> Error {
        let line = cause.location().map(|at| format!(":{}", at.line())).unwrap_or_default();
        let said = cause.to_string();
        let problem =
            Unknown::parse(&said).map_or_else(|| said.clone(), |unknown| unknown.to_string());
        Error::input("bad-config", format!("{}{line}: {problem}", self.name))
    }
}

/// Serde's complaint about an unknown field, taken apart.
struct Unknown<'a> {
    section: &'a str,
    key: &'a str,
    known: Vec<&'a str>,
}

impl<'a> Unknown<'a> {
    fn parse(said: &'a str) -> Option<Self> {
        let (section, rest) = said.split_once("unknown field `")?;
        let (key, known) = rest.rsplit_once("`, expected ")?;
        Some(Self {
            section: section.trim_end_matches(": "),
            key,
            known: known.split('`').skip(1).step_by(2).collect(),
        })
    }

    /// A key inside a list takes the whole list with it; the guard reads none of those.
    fn remove_from(&self, keys: &mut Mapping) -> bool {
        if let Some((list, _)) = self.section.split_once('[') {
            return keys.remove(list.split('.').next().unwrap_or(list)).is_some();
        }
        let mut names = self.section.split('.').filter(|name| !name.is_empty());
        let section = names.try_fold(keys, |keys, name| keys.get_mut(name)?.as_mapping_mut());
        section.and_then(|section| section.remove(self.key)).is_some()
    }
}

impl std::fmt::Display for Unknown<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "unknown key '{}'", self.key)?;
        let nearest = self
            .known
            .iter()
            .min_by_key(|known| strsim::damerau_levenshtein(known, &self.key.to_lowercase()));
        nearest.map_or(Ok(()), |nearest| write!(f, "; the nearest known key is '{nearest}'"))
    }
}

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

fn user_file() -> Option<PathBuf> {
    Some(store::user_folder("XDG_CONFIG_HOME", ".config")?.join("git-fix/config.yaml"))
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
    pub fn load(repo: &Repo) -> Result<Self> {
        Self::layered(repo, Layer::file(&repo.root.join(FILE_NAME), FILE_NAME.into())?, None)
    }

    /// With the repository's part as `tree` has it, so that an uncommitted edit cannot loosen the
    /// rules. An unknown key only warns: a teammate's newer key must not stop every commit.
    pub fn committed(repo: &Repo, tree: Oid, warnings: &mut Vec<String>) -> Result<Self> {
        let entry = RepoPath::new(FILE_NAME)
            .map(|path| repo.file_entry(tree, &path))
            .transpose()?
            .flatten();
        let bytes = entry
            .filter(|entry| entry.mode.is_regular())
            .map(|entry| repo.blob(entry.id))
            .transpose()?;
        let layer = bytes.map(|bytes| Layer::new(FILE_NAME.into(), bytes)).transpose()?;
        // The commit that repairs a broken file must be possible.
        let layer = layer.filter(|layer| match layer.parse(Some(&mut Vec::new())) {
            Ok(_) => true,
            Err(error) => {
                warnings.push(format!("the committed configuration is not used: {error}"));
                false
            }
        });
        Self::layered(repo, layer, Some(warnings))
    }

    fn layered(
        repo: &Repo,
        shared: Option<Layer>,
        mut warnings: Option<&mut Vec<String>>,
    ) -> Result<Self> {
        let user = user_file().map(|file| Layer::own(&file)).transpose()?.flatten();
        let mut keys = Mapping::new();
        for layer in [user, shared, Layer::own(&clone_file(repo))?].into_iter().flatten() {
            overlay(&mut keys, layer.parse(warnings.as_deref_mut())?);
        }
        if let Some(Value::Mapping(sources)) = keys.get_mut("sources") {
            sources.retain(|_, command| !command.is_null());
        }
        // Through text, where `run: true` is a command and not a boolean.
        let merged = serde_yaml::to_string(&keys).cannot("read", "the configuration")?;
        serde_yaml::from_str(&merged).map_err(|cause| Error::input("bad-config", cause.to_string()))
    }
}

/// Sets keys under `guard:` in the clone's own file. Comments survive unless it had that section.
pub fn set_guard_keys(repo: &Repo, guard: Mapping) -> Result<()> {
    let file = clone_file(repo);
    let layer = Layer::own(&file)?;
    let mut keys = layer.as_ref().map(|layer| layer.parse(None)).transpose()?.unwrap_or_default();
    let mut kept = layer.map(|layer| text::decode(&layer.bytes).into_owned()).unwrap_or_default();
    if kept.contains("guard") || kept.trim_start().starts_with('{') {
        kept.clear();
    } else {
        keys.clear();
    }
    overlay(&mut keys, Mapping::from_iter([("guard".into(), Value::Mapping(guard))]));
    let added = serde_yaml::to_string(&keys).cannot("write", file.display())?;
    store::write(&file, format!("{}\n{added}", kept.trim_end()).trim_start().as_bytes())
}
