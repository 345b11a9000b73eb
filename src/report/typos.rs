//! `typos --format json`.

use serde::Deserialize;

use super::json::{self, Probe};
use super::{Read, Report, offer};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Suggestion, Witness};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Message {
    Typo {
        path: String,
        line_num: Option<u32>,
        byte_offset: u32,
        typo: String,
        corrections: Option<Vec<String>>,
    },
    Error {
        msg: String,
    },
    #[serde(other)]
    Other,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_object_with(&["type", "path"]) || probe.is_object_with(&["type", "msg"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    json::lines(text, |message| match message {
        Message::Typo { path, line_num, byte_offset, typo, corrections } => {
            let (path, corrections) = (report.name(&path), corrections.unwrap_or_default());
            let start = byte_offset.saturating_add(1);
            // Without a line, the typo is in the file's name.
            let span = line_num.map(|line| {
                Grid::BYTES.span((line, start), (line, start.saturating_add(typo.len() as u32)))
            });
            let correct = |word: &String| {
                let edit = Edit::new(&path, span?, word.as_str());
                let edit = edit.witnessed(Witness::Replaced(typo.as_str().into()));
                let safety = if corrections.len() == 1 { Safety::Safe } else { Safety::Unsafe };
                Some((format!("`{word}`").into(), Suggestion::new(safety, [edit])?))
            };
            let (suggestion, alternatives) =
                offer(None, corrections.iter().filter_map(correct).collect());
            let title = match &corrections[..] {
                [] => format!("`{typo}` is not allowed"),
                words => format!("`{typo}` should be `{}`", words.join("`, `")),
            };
            let finding = Finding {
                source: report.name("typos"),
                severity: Severity::High,
                title: title.into(),
                why: span.is_none().then(|| "It is in the file's name.".into()),
                locations: [Location { path, span }].into(),
                suggestion,
                alternatives,
                ..Finding::default()
            };
            report.push(finding)
        }
        Message::Error { msg } => {
            report.warnings.push(format!("typos: {msg}"));
            Ok(())
        }
        Message::Other => Ok(()),
    })
}
