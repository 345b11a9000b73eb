//! What a heading says of the part under it.

use super::places;
use super::title::{Title, without_asides};
use crate::finding::{Severity, Status};
use crate::report::words::Meaning::{
    Advice, Deferred, Filler, Findings, Fixed, Location, Neutral, Not, Partly, Pending, Plan,
    Praise, Provisional, Scenario, Skipped, Summary, Topic,
};
use crate::report::words::{self, Rating, Term, terms};

/// How much it takes for something to count as a finding where it stands, from the least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone {
    #[default]
    Body,
    /// It sums up or sets the scene, though a part of it may announce findings.
    Summary,
    /// It says what to do about findings, and so does all that is under it.
    Plan,
    Scenario,
    Praise,
}

#[derive(Debug, Clone, Default)]
pub struct Role {
    pub zone: Zone,
    pub announces: bool,
    /// It announces them by a word for them or by a severity, and not by a status or a file.
    pub names_findings: bool,
    pub level: Option<Severity>,
    pub status: Option<Status>,
    /// It is nothing but this file's name.
    pub file: Option<String>,
    /// It names a kind of finding, such as "Security".
    pub is_topic: bool,
    /// How many of its words the table lacks. With any, it may be a finding's title.
    pub own_words: usize,
}

impl Role {
    pub fn of(heading: &str) -> Self {
        let (title, files) = (Title::parse(heading), places::find(heading, false));
        if let [file] = &files[..] {
            let rest = without_asides(&heading.replace(&heading[file.at.clone()], ""));
            let is_alone = terms(&rest).iter().all(|it| it.is_any(&[Filler, Location, Findings]));
            if is_alone && file.lines.is_empty() && title.id.is_none() {
                return Self { announces: true, file: Some(file.path.clone()), ..Self::default() };
            }
        }
        // What is in brackets may rate it or settle it, and does not say what it is.
        let plain = without_asides(&title.rest);
        let terms = terms(&plain);
        let unknown = terms.iter().filter(|it| !it.is_known()).map(|it| &plain[it.at.clone()]);
        let own_words = words::length(&Vec::from_iter(unknown).join(" "));
        if title.id.is_some() || !files.is_empty() {
            return Self { own_words: own_words.max(1), ..Self::default() };
        }
        // "Scenario 2: …" and "Error handling: good" are known by one end.
        let ends = plain.split_once([':', '：']).filter(|_| title.level.is_none());
        let mut ends = ends.into_iter().flat_map(|(first, last)| [first, last]).map(words::terms);
        let is_aside = |it: &Vec<Term>| it.iter().all(Term::is_known) && zone(it, 0) > Zone::Plan;
        if let Some(end) = ends.find(is_aside) {
            return Self { zone: zone(&end, 0), ..Self::default() };
        }
        let has = |meaning| terms.iter().any(|term| term.is(meaning));
        let rating = Rating::among(&terms).filter(|it| match it.is_vague {
            true => own_words == 0 && !has(Topic),
            false => own_words <= 1 || has(Findings) && own_words <= 3,
        });
        let anywhere = Rating::among(&words::terms(heading)).filter(|_| rating.is_some());
        let level = rating.filter(|it| !it.is_vague).or(anywhere).map(|it| it.severity);
        let level = title.level.filter(|&it| it == Severity::Critical).or(level).or(title.level);
        let is_only = |it| has(it) && terms.iter().all(|term| term.is_any(&[it, Filler]));
        let is_rated = rating.is_some() || level.is_some() && own_words == 0;
        let names_findings = has(Findings) && own_words <= 3 || is_only(Neutral) || is_rated;
        let zone = match zone(&terms, own_words) {
            Zone::Praise if level == Some(Severity::Critical) && !has(Not) => Zone::Body,
            Zone::Summary if level.is_some() => Zone::Body,
            Zone::Plan
                if level.is_some() && terms.iter().all(|it| !it.is(Plan) || it.is(Advice)) =>
            {
                Zone::Body
            }
            Zone::Body if is_only(Advice) && !names_findings => Zone::Plan,
            zone => zone,
        };
        if zone != Zone::Body {
            return Self { zone, own_words, ..Self::default() };
        }
        let is_open = |it: &Term| it.is_any(&[Pending, Partly]) && !it.is(Provisional);
        let is_status = |it: &Term| it.is_any(&[Fixed, Skipped, Deferred]) || is_open(it);
        // After a word of its own, as in "issues that must be fixed", it is no status.
        let first =
            terms.iter().position(is_status).filter(|&at| at == 0 || terms[at - 1].is_known());
        let stated = first.and_then(|at| {
            let from = terms[..at].iter().position(|it| it.is(Not)).unwrap_or(at);
            Status::from_words(&plain[terms[from].at.start..])
        });
        let in_words = title.status.filter(|_| words::terms(heading).iter().any(is_status));
        let status = stated.or(in_words).filter(|_| own_words == 0 || names_findings);
        let (announces, is_topic) =
            (names_findings || status.is_some(), own_words == 0 && has(Topic));
        Self { zone, announces, names_findings, level, status, file: None, is_topic, own_words }
    }

    /// Whether it says anything of what follows it.
    pub fn heads_a_part(&self) -> bool {
        self.announces || self.zone != Zone::Body
    }

    /// Whether it says that and nothing else.
    pub fn is_plain_part(&self) -> bool {
        self.heads_a_part() && self.own_words == 0
    }
}

fn zone(terms: &[Term], own_words: usize) -> Zone {
    let has = |meaning| terms.iter().any(|term| term.is(meaning));
    let is_denied = |it| terms.windows(2).any(|two| two[0].is(Not) && two[1].is(it));
    // "Strengths and weaknesses" is no praise, and "Positive findings" is.
    let has_faults = terms.iter().any(|it| it.is(Findings) && !it.is_any(&[Neutral, Praise]));
    // "Top issues" repeats them.
    let is_ranked = terms.first().is_some_and(|first| first.is(Plan) && !first.is(Advice));
    match () {
        () if own_words > 4 => Zone::Body,
        () if has(Praise) && !is_denied(Praise) && !has_faults || is_denied(Findings) => {
            Zone::Praise
        }
        () if has(Scenario) && !has(Findings) => Zone::Scenario,
        () if has(Plan) && (is_ranked || !has(Findings)) => Zone::Plan,
        () if has(Summary) && !(has(Findings) && has(words::Meaning::Other)) => Zone::Summary,
        () => Zone::Body,
    }
}
