//! A JavaScript package's linters and formatter.

use super::scripts::{self, BINS, MANIFEST};
use super::{Folder, Formatter, Guess, Language, LinterGuess};
use crate::text::pattern;

const BIOME: &str = r"^\.?biome\.jsonc?$";
const OXLINT: &str = r"^(?:\.oxlintrc\.jsonc?|oxlint\.config\.\w+)$";
const ESLINT: &str = r"^(?:eslint\.config\.\w+|\.eslintrc(?:\.\w+)?)$";
const PRETTIER: &str = r"^(?:\.prettierrc(?:\.\w+)?|prettier\.config\.\w+)$";

pub(super) fn detect(folder: &Folder) -> Option<Language> {
    let manifest = folder.text(MANIFEST);
    let names =
        |tool: &str| manifest.as_ref().filter(|it| it.contains(tool)).map(|_| MANIFEST.into());
    let [biome, oxlint, eslint] = [BIOME, OXLINT, ESLINT].map(|name| folder.file_like(name));
    if manifest.is_none() && [&biome, &oxlint, &eslint].iter().all(|it| it.is_none()) {
        return None;
    }
    let linter = |name, arguments, settings: Option<String>, leave_out| {
        let run = format!("{} {arguments}", folder.program(name, &BINS)?);
        let guess = Guess::new(name, run, settings.as_deref().unwrap_or(MANIFEST));
        Some(LinterGuess { guess, is_own: settings.is_some(), leave_out })
    };
    let biome = biome.filter(|file| {
        let is_off = pattern(r#""linter"\s*:\s*\{\s*"enabled"\s*:\s*false"#);
        !folder.text(file).is_some_and(|text| is_off.is_match(&text))
    });
    let (oxlint, eslint) =
        (oxlint.or_else(|| names("\"oxlint\"")), eslint.or_else(|| names("\"eslintConfig\"")));
    let mut linters = Vec::from_iter(
        [
            biome.and_then(|file| {
                linter("biome", "lint --reporter=rdjson --max-diagnostics=none", Some(file), None)
            }),
            oxlint.and_then(|file| {
                linter("oxlint", "--format json", Some(file), Some("--ignore-pattern"))
            }),
            linter("eslint", "--format json .", eslint, Some("--ignore-pattern")),
        ]
        .into_iter()
        .flatten(),
    );
    if linters.iter().any(|it| it.is_own) {
        linters.retain(|it| it.is_own);
    }
    Some(Language {
        name: "JavaScript",
        linters,
        formatters: formatters(folder),
        build: None,
        test: Guess::first_of("package test", scripts::tests(folder), MANIFEST),
        is_package: manifest.is_some(),
        install: "npm install --save-dev eslint",
    })
}

/// The one with the nearest settings, or else a Prettier that the package depends on.
fn formatters(folder: &Folder) -> Vec<Formatter> {
    const BY_PRETTIER: &[&str] = &["--write --ignore-unknown"];
    // `biome check` also enforces an order of imports, which not every project keeps.
    const BY_BIOME: &[&str] = &[
        "check --write --linter-enabled=false --no-errors-on-unmatched",
        "format --write --no-errors-on-unmatched",
    ];
    let known = [
        (PRETTIER, "prettier", BY_PRETTIER),
        (r"^\.oxfmtrc\.jsonc?$", "oxfmt", &["--no-error-on-unmatched-pattern"]),
        (BIOME, "biome", BY_BIOME),
    ];
    let commands = |name, ways: &[&str]| {
        let program = folder.program(name, &BINS)?;
        Some(ways.iter().map(|it| Formatter::for_the_web(format!("{program} {it}"))).collect())
    };
    let by_settings = folder.and_above().find_map(|(_, above)| {
        let mut set_up = known.iter().filter(|(settings, ..)| above.file_like(settings).is_some());
        set_up.find_map(|&(_, name, ways)| commands(name, ways))
    });
    let mut manifests = folder.and_above().filter_map(|(_, above)| above.text(MANIFEST));
    let is_used = |manifest: String| pattern(r#"[" ]prettier[" ]"#).is_match(&manifest);
    by_settings
        .or_else(|| commands("prettier", BY_PRETTIER).filter(|_| manifests.any(is_used)))
        .unwrap_or_default()
}
