//! Which candidates are findings, judged by how the review as a whole writes them.

use std::collections::HashSet;

use super::entry::Entry;
use super::outline::Candidate;
use super::places;
use super::repeats::{Known, Sketch};
use super::role::Zone;
use super::tree::{Evidence, Form, Shape};
use crate::finding::Severity;

#[derive(Default)]
pub struct Choice {
    pub findings: Vec<Entry>,
    /// Those that were not taken, and that repeat no finding.
    pub left: Vec<Candidate>,
    /// Where findings start that were taken with nothing to mark them.
    pub guessed: Vec<usize>,
    known: Known,
}

#[derive(Default)]
struct Habits {
    has_marks: bool,
    /// Findings have headings of their own, and these severities.
    has_sections: bool,
    levels: HashSet<Severity>,
    /// Marked findings stand where a heading announces them.
    is_orderly: bool,
    told: HashSet<Shape>,
}

impl Habits {
    fn of(candidates: &[Candidate]) -> Self {
        let mut habits = Self::default();
        for it in candidates.iter().filter(|it| it.part.zone == Zone::Body) {
            let is_marked = it.evidence == Evidence::Marked;
            let is_section = is_marked && it.shape.form < Form::Caption;
            habits.has_marks |= is_marked;
            habits.has_sections |= is_section;
            habits.is_orderly |= is_section || is_marked && it.part.announced.is_some();
            habits.levels.extend(it.entry.level().filter(|_| is_section));
            habits.told.extend((it.evidence >= Evidence::Told).then_some(it.shape));
        }
        habits
    }

    fn admit(&self, Candidate { entry, shape, evidence, part }: &Candidate) -> bool {
        let (is_announced, is_section) = (part.announced.is_some(), shape.form < Form::Caption);
        // Beside sections, a caption only leads in to what sums them up.
        let is_expected = part.announced.is_some_and(|it| it < Form::Caption || !self.has_sections);
        let is_summed_up = part.context.level.is_some_and(|level| self.levels.contains(&level));
        match (part.zone, evidence) {
            // Beside sections, what opens with an id may only speak of something that has one.
            (Zone::Body, Evidence::Marked) => {
                let says_more = is_announced || entry.own_level().is_some() || entry.is_placed();
                is_section || says_more || !self.has_sections
            }
            // An inventory may hold a finding that has no section.
            (Zone::Summary, Evidence::Marked)
                if entry.id().is_some() && !places::is_alone(&entry.text()) =>
            {
                true
            }
            (Zone::Summary | Zone::Plan, Evidence::Marked) => {
                let is_rated = entry.own_level().is_some();
                let is_listed = part.zone == Zone::Summary && part.announced == Some(Form::Row);
                let is_critical = entry.own_level() == Some(Severity::Critical);
                is_rated && (is_listed || (is_section || is_critical) && entry.is_placed())
            }
            (zone, _) if zone != Zone::Body => false,
            (_, Evidence::Told) => {
                is_expected || !self.is_orderly || is_section && self.has_sections
            }
            // Prose under a heading that announces findings may only introduce them.
            _ if matches!(shape.form, Form::Paragraph | Form::Labels) => {
                is_announced && *evidence == Evidence::Titled && !self.has_sections
            }
            _ if is_announced && (!self.has_marks || is_section || shape.form == Form::Row) => true,
            _ if is_expected => {
                part.is_plainly_announced && !is_summed_up && !part.context.is_under_file
            }
            _ => !self.is_orderly && shape.is_bold && self.told.contains(shape),
        }
    }
}

/// Whether what nothing marks needs no warning. `is_usual` if the findings have its form.
fn is_plausible(Candidate { entry, shape, evidence, part }: &Candidate, is_usual: bool) -> bool {
    let is_due = part.is_plainly_announced || *evidence == Evidence::Told && shape.is_numbered;
    let is_placed = entry.is_placed() && (is_usual || part.announced.is_some());
    is_due && is_usual || is_placed || part.announced == Some(Form::Row) || entry.level().is_some()
}

/// For a review in which nothing is admitted: the next best kinds.
const FALLBACKS: [fn(&Candidate) -> bool; 3] = [
    |it| it.part.zone <= Zone::Plan && it.evidence == Evidence::Marked,
    |it| it.part.zone <= Zone::Plan && it.evidence == Evidence::Told,
    |it| it.part.zone == Zone::Body && it.evidence == Evidence::Titled,
];

impl Choice {
    pub fn of(candidates: Vec<Candidate>, may_guess: impl Fn() -> bool) -> Self {
        let habits = Habits::of(&candidates);
        let mut taken = Vec::from_iter(candidates.iter().map(|it| habits.admit(it)));
        for (number, rule) in FALLBACKS.into_iter().enumerate() {
            if !taken.contains(&true) && (number == 0 || may_guess()) {
                taken = candidates.iter().map(rule).collect();
            }
        }
        let mut all = Vec::from_iter(taken.into_iter().zip(candidates));
        // What says most comes first: a section before a list, and a list before a table.
        let group = |(is_taken, it): &(bool, Candidate)| {
            (!is_taken, it.part.zone, it.shape.form.max(Form::Heading(9)), it.part.start)
        };
        all.sort_by_key(group);
        let sizes = Vec::from_iter(all.chunk_by(|a, b| group(a) == group(b)).map(<[_]>::len));
        let (mut choice, mut all) = (Self::default(), all.into_iter());
        sizes.into_iter().for_each(|size| choice.add_group(all.by_ref().take(size).collect()));
        choice.findings.sort_by_key(|entry| entry.range.start);
        choice
    }

    /// A list or a table of which half repeats findings is a recap as a whole.
    fn add_group(&mut self, group: Vec<(bool, Candidate)>) {
        let sketches = Vec::from_iter(group.iter().map(|(_, it)| Sketch::of(it)));
        let alike = Vec::from_iter(sketches.iter().map(|it| self.known.like(it)));
        let is_recap = alike.iter().flatten().count() * 2 >= group.len() && group.len() > 1;
        for (((is_taken, it), sketch), alike) in group.into_iter().zip(sketches).zip(alike) {
            let (is_marked, has_id) = (it.evidence == Evidence::Marked, it.entry.id().is_some());
            let is_own = is_taken && (!is_recap || has_id);
            match self.known.same_as(&sketch).or(alike.filter(|_| is_recap || !is_taken)) {
                Some(_) if it.part.zone > Zone::Plan => {}
                Some(index) => self.findings[index].take_in(it.entry, is_own),
                None if is_own || is_taken && is_marked && it.entry.is_row => {
                    let is_usual = self.known.first_form().is_none_or(|form| form == it.shape.form);
                    let is_guess = !is_marked && !is_plausible(&it, is_usual);
                    self.guessed.extend(is_guess.then_some(it.entry.range.start));
                    self.findings.push(it.entry);
                    self.known.add(sketch);
                }
                None => self.left.push(it),
            }
        }
    }
}
