//! Gates from the `## Test commands` and `## Test layout` sections of CLAUDE.md.

use std::collections::BTreeMap;

use super::Feature;
use crate::config::GateConfig;
use crate::console::Console;
use crate::error::Result;
use crate::path::Globs;
use crate::repo::Repo;
use crate::report::markdown::blocks::{self, Block};
use crate::{store, text};

#[derive(Default)]
struct Service {
    /// The name and the command of its default row.
    command: Option<(String, String)>,
    layout: BTreeMap<String, String>,
}

/// In the order written. A project without services has one with no name.
fn services(source: &str) -> Vec<(String, Service)> {
    let (mut services, mut section, mut name) =
        (Vec::<(String, Service)>::new(), String::new(), String::new());
    for block in blocks::parse(source).unwrap_or_default() {
        if let Block::Heading(_, words) = &block {
            match words.text.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case("service"))
            {
                Some((_, service)) => name = service.trim().into(),
                None => (section, name) = (words.text.to_lowercase(), String::new()),
            }
            continue;
        }
        let at = services.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            services.push((name.clone(), Service::default()));
            services.len() - 1
        });
        let service = &mut services[at].1;
        match (section.as_str(), block) {
            ("test commands", Block::Table(table)) => {
                let cell = |row: &[blocks::Words], name| {
                    table
                        .column(&[name])
                        .map(|column| row[column].text.trim_matches('`').to_owned())
                };
                let default = table.rows.iter().find(|row| {
                    cell(row, "default").is_some_and(|flag| flag.eq_ignore_ascii_case("yes"))
                });
                let row = default.or(table.rows.first());
                service.command = service.command.take().or_else(|| {
                    Some((cell(row?, "name").unwrap_or_default(), cell(row?, "command")?))
                });
            }
            ("test layout", Block::Text(words)) => {
                // From the source, where `<feature>` is not taken for a tag.
                let pairs = source[words.range].lines().filter_map(|line| line.split_once(':'));
                service.layout.extend(pairs.map(|(key, value)| {
                    (key.trim().to_lowercase(), value.trim_matches([' ', '`']).to_owned())
                }));
            }
            _ => {}
        }
    }
    services
}

impl Feature {
    /// One for each service: its default test command.
    pub fn gates(&self, repo: &Repo, console: &dyn Console) -> Result<Vec<GateConfig>> {
        let source = text::decode(&store::read(&repo.root.join("CLAUDE.md"))?.unwrap_or_default())
            .into_owned();
        let mut gates = Vec::new();
        for (service, Service { command, layout }) in services(&source) {
            let Some((name, command)) = command else { continue };
            let name = if service.is_empty() { name } else { format!("{service} {name}") };
            if let Some((root, files)) = layout.get("tests_root").zip(layout.get("files")) {
                let files = files.replace("<feature>", &self.name.replace('-', "?"));
                let own = Globs::new([format!("{}/**/{files}", root.trim_end_matches('/'))]);
                if own.is_ok_and(|own| {
                    repo.index()
                        .paths()
                        .is_ok_and(|paths| !paths.iter().any(|path| own.matches(path)))
                }) {
                    console.warn(&format!(
                        "gate '{name}' may not test '{}': {root} has no {files}",
                        self.name
                    ));
                }
            }
            let run = command.replace("<feature>", &text::shell_word(&self.name));
            gates.push(GateConfig {
                name: Some(name).filter(|name| !name.is_empty()),
                ..GateConfig::command(&run)
            });
        }
        Ok(gates)
    }
}
