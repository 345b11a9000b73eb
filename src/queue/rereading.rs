//! A written finding's key is made from its words, so a better reader may give the same finding another.
//! Each then takes the key under which the ledger knows it.

use std::collections::{HashMap, HashSet};

use super::decisions::Decisions;
use super::{Item, Source, input};
use crate::error::Result;
use crate::ledger::Subject;
use crate::repo::Repo;
use crate::{report, store};

fn letters(title: &str) -> String {
    title.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// In the same report an author's id tells it, or else its file and its title, which may have gained
/// or lost a mark. In what may be another report, all of them have to agree.
fn is_about(subject: &Subject, item: &Item, is_same_report: bool) -> bool {
    if !is_same_report && *item.id != subject.id {
        return false;
    }
    let (old, new) = (letters(&subject.title), letters(&item.finding.title));
    let (shorter, longer) = if old.len() < new.len() { (&old, &new) } else { (&new, &old) };
    let is_alike = !shorter.is_empty() && longer.contains(shorter);
    let is_same_file = subject.path.as_deref() == item.path_text().as_deref();
    match item.finding.author_id().filter(|id| *id == subject.id) {
        _ if !is_same_report => is_same_file && is_alike && shorter.len() * 2 > longer.len(),
        Some(id) => !id.contains(' ') || old == new,
        None => is_alike && (is_same_file || subject.path.is_none()),
    }
}

pub(super) fn keep_keys(
    repo: &Repo,
    decisions: &Decisions<'_>,
    source: &Source,
    items: &mut [Item],
) -> Result<()> {
    let own = HashSet::<_>::from_iter(items.iter().filter_map(|item| item.key.clone()));
    let mut is_this_report = HashMap::from([(&source.digest, true)]);
    for subject in
        decisions.read_earlier.iter().filter(|it| !own.is_empty() && !own.contains(&it.key))
    {
        if !is_this_report.contains_key(&subject.report) {
            let copy =
                store::read(&input::folder(&repo.store).join(&subject.report).join("report"))?;
            let reread = copy.and_then(|copy| report::read("", &copy, None).ok());
            is_this_report
                .insert(&subject.report, reread.is_some_and(|it| it.digest() == source.digest));
        }
        let is_free = |item: &Item| own.contains(&item.key()) && !decisions.knows(&item.key());
        let is_it = |it: &Item| is_about(subject, it, is_this_report[&subject.report]);
        let mut alike = Vec::from_iter(items.iter_mut().filter(|it| is_it(it) && is_free(it)));
        if alike.len() > 1 {
            alike.retain(|item| *item.id == subject.id);
        }
        if let [item] = &mut alike[..] {
            item.key = Some(subject.key.clone());
        }
    }
    Ok(())
}
