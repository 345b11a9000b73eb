//! Where a finding is: what it says most plainly comes first.

use super::entry::Entry;
use super::field::Field;
use super::places::{self, Lines, Place};

fn has_lines(place: &Place) -> bool {
    !place.lines.is_empty()
}

impl Entry {
    pub fn is_placed(&self) -> bool {
        self.places().iter().any(has_lines)
    }

    /// The main one first.
    pub fn places(&self) -> Vec<Place> {
        let find = |text: &str| places::find(text, false);
        let is_prose =
            |it| !matches!(it, Field::Location | Field::Other | Field::Id | Field::Status);
        let prose = || self.fields.iter().filter(|it| is_prose(it.0)).map(|it| it.1.as_str());
        let (named, mentioned): (Vec<_>, Vec<_>) =
            find(&self.title.rest).into_iter().partition(has_lines);
        let (exact, vague): (Vec<_>, Vec<_>) = prose().flat_map(find).partition(has_lines);
        let labelled = self.values(Field::Location).flat_map(|value| places::find(value, true));
        let (mut all, said) = (Vec::from_iter(labelled.chain(named)), self.lines_said());
        if all.is_empty() {
            let lines = said.clone().unwrap_or_else(|| self.context.lines.clone());
            let above = self.context.file.clone().map(|path| Place { path, lines, at: 0..0 });
            // A place that opens the text is its label, and outweighs a file in passing.
            let opening = exact.iter().take(1).filter(|it| it.at.start <= 1).cloned();
            let aside = || self.values(Field::Other).flat_map(find);
            let quoted = self.fences.iter().filter_map(caption).flat_map(|it| find(&it));
            let plain = opening.chain(above).chain(mentioned).chain(exact.first().cloned());
            let in_passing = aside().chain(quoted).filter(has_lines).chain(vague).chain(aside());
            all.extend(plain.chain(in_passing).next());
        }
        if let Some(main) = all.first_mut().filter(|main| !has_lines(main)) {
            let same_file = exact.iter().find(|place| place.file_name() == main.file_name());
            let in_prose =
                || Some(prose().find_map(places::lines_said).filter(|_| exact.is_empty())?.0);
            let lines = said.or(same_file.map(|place| place.lines.clone()));
            main.lines = lines.or_else(in_prose).unwrap_or_default();
        }
        all.into_iter().chain(exact).collect()
    }

    /// Under a label, in the title, or where a line of its text starts.
    fn lines_said(&self) -> Option<Vec<Lines>> {
        let labelled = self.values(Field::Lines).map(places::line_ranges).find(|it| !it.is_empty());
        let beside = self.values(Field::Location).chain(self.values(Field::Lines));
        let beside = [&*self.title.rest].into_iter().chain(beside).filter_map(places::lines_said);
        let in_text = self.values(Field::Why).flat_map(str::lines).filter_map(places::lines_said);
        labelled.or_else(|| Some(beside.chain(in_text.filter(|(_, at)| at.start <= 1)).next()?.0))
    }
}

/// What says where quoted code is from: `3:5:src/Main.java` after the fence, or a first comment.
fn caption((language, code): &(String, String)) -> Option<String> {
    if let [first, last, path] = language.splitn(3, ':').collect::<Vec<_>>()[..] {
        return Some(format!("`{path}:{first}-{last}`"));
    }
    let line = code.lines().next()?.trim_start();
    ["#", "//", "-- "].iter().any(|mark| line.starts_with(mark)).then(|| line.to_owned())
}
