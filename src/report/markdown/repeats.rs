//! Knowing a finding again, in a table, a recap or a plan.

use std::collections::{HashMap, HashSet};

use super::outline::Candidate;
use super::role::Zone;
use super::tree::Form;

/// Titles are compared by likeness with this many findings at most.
const MOST_COMPARED: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Clue {
    Id(String),
    Title(String),
    Place(String, u32),
    Number(String),
}

pub struct Sketch {
    form: Form,
    zone: Zone,
    clues: Vec<Clue>,
    trigrams: HashSet<[char; 3]>,
    id: Option<String>,
    file: Option<String>,
    line: Option<u32>,
}

impl Sketch {
    pub fn of(Candidate { entry, shape, part, .. }: &Candidate) -> Self {
        let (id, title) = (entry.id(), entry.text().to_lowercase());
        let letters = Vec::from_iter(title.chars().filter(|c| c.is_alphanumeric()));
        let place = entry.places().into_iter().next();
        let line = place.as_ref().and_then(|place| Some(place.lines.first()?.0));
        let file = place.map(|place| place.file_name().to_owned());
        let clues = [
            id.clone().map(Clue::Id),
            Some(Clue::Title(letters.iter().collect())),
            file.clone().zip(line).map(|(file, line)| Clue::Place(file, line)),
            entry.title.number.clone().map(Clue::Number),
        ];
        let clues = clues.into_iter().flatten().collect();
        let trigrams = letters.windows(3).take(80).map(|it| [it[0], it[1], it[2]]).collect();
        Self { form: shape.form, zone: part.zone, clues, trigrams, id, file, line }
    }

    /// In percent of the shorter title.
    fn likeness(&self, other: &Self) -> usize {
        let shorter = self.trigrams.len().min(other.trigrams.len()).max(8);
        self.trigrams.intersection(&other.trigrams).count() * 100 / shorter
    }

    /// Given a clue that both have, which `is_unique` if no other finding has it.
    fn is_same(&self, new: &Self, clue: &Clue, is_unique: bool) -> bool {
        let same_place = !differ(&self.file, &new.file) && !differ(&self.line, &new.line);
        let is_row_and_section = (self.form == Form::Row) != (new.form == Form::Row);
        let (is_retold, likeness) =
            ((self.form, self.zone) != (new.form, new.zone), self.likeness(new));
        let is_brief = self.trigrams.len().min(new.trigrams.len()) < 23;
        match clue {
            _ if differ(&self.id, &new.id) => false,
            // "Issue 1" may start again in each section, and an id may be used twice by mistake.
            Clue::Id(_) if is_retold => is_unique && (same_place || is_brief) || likeness > 30,
            Clue::Id(_) => same_place && (likeness > 60 || self.line.and(new.line).is_some()),
            Clue::Title(_) => same_place && (is_row_and_section || new.file.is_some()),
            Clue::Place(..) if self.zone != new.zone => true,
            Clue::Place(..) => is_row_and_section || is_retold && likeness > 15,
            Clue::Number(_) if is_unique && same_place && new.file.is_some() => is_row_and_section,
            Clue::Number(_) => is_row_and_section && likeness > 30,
        }
    }
}

fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
    a.is_some() && b.is_some() && a != b
}

/// The findings so far, by their position.
#[derive(Default)]
pub struct Known {
    sketches: Vec<Sketch>,
    by_clue: HashMap<Clue, Vec<usize>>,
}

impl Known {
    pub fn add(&mut self, sketch: Sketch) {
        for clue in &sketch.clues {
            self.by_clue.entry(clue.clone()).or_default().push(self.sketches.len());
        }
        self.sketches.push(sketch);
    }

    pub fn first_form(&self) -> Option<Form> {
        Some(self.sketches.first()?.form)
    }

    pub fn same_as(&self, new: &Sketch) -> Option<usize> {
        new.clues.iter().find_map(|clue| {
            let known = self.by_clue.get(clue)?;
            let mut latest = known.iter().rev().take(8).copied();
            latest.find(|&index| self.sketches[index].is_same(new, clue, known.len() == 1))
        })
    }

    /// The same, or else the one whose title is most like it.
    pub fn like(&self, new: &Sketch) -> Option<usize> {
        let others = self.sketches.iter().zip(0..MOST_COMPARED);
        let others = others.filter(|(old, _)| old.form != new.form && !differ(&old.id, &new.id));
        let best = others.map(|(old, index)| (old.likeness(new), index)).max();
        self.same_as(new).or(best.filter(|(likeness, _)| *likeness >= 50).map(|(_, index)| index))
    }
}
