//! Which subsets of a failing change are tried, and in what order. It runs nothing itself.
//!
//! First it halves what fails and keeps each half that passes: renames and files, then
//! hunks. What is left are the bad parts, and those that pass only together. So it goes on with
//! combinations of those, the likeliest first.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::groups::{self, Groups};
use super::shape::Shape;
use crate::rejection::{Rejection, Stop};

/// Of combinations that nothing speaks for. That is all there are of six parts.
const MOST_GUESSES: usize = 100;

/// Among more parts than this, the guesses would not even reach every pair.
const MOST_GUESSED_AMONG: usize = 14;

/// How these parts fail together, if they do. They are in order. A [`Stop`] ends the search.
pub(super) type Trial<'a> = &'a mut dyn FnMut(&[usize]) -> Result<Option<Rejection>, Stop>;

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thoroughness {
    /// No combination of the parts that are left out passes with the others.
    Complete,
    /// Each of them fails, but not every combination of them was tried.
    EachPart,
    /// The runs were used up.
    StoppedEarly,
}

pub(super) struct Search<'a> {
    shapes: &'a [Shape],
    trial: Trial<'a>,
    pub runs_left: usize,
    pub thoroughness: Thoroughness,
    kept: BTreeSet<usize>,
    /// Each part that is not kept, with the smallest set that it has failed in, and that failure.
    rest: BTreeMap<usize, (usize, Rejection)>,
    /// The sets that have failed with those that are kept now.
    failed: HashMap<Vec<usize>, Rejection>,
}

impl<'a> Search<'a> {
    /// For `parts` that have had this `failure` together.
    pub fn new(
        shapes: &'a [Shape],
        (parts, failure): (&[usize], Rejection),
        trial: Trial<'a>,
        runs_left: usize,
    ) -> Self {
        Self {
            shapes,
            trial,
            runs_left,
            thoroughness: Thoroughness::Complete,
            kept: BTreeSet::new(),
            rest: parts.iter().map(|&part| (part, (parts.len(), failure.clone()))).collect(),
            failed: HashMap::from([(parts.to_vec(), failure)]),
        }
    }

    /// Gives the parts to leave out.
    pub fn run(&mut self) -> Result<Vec<(usize, Rejection)>, Stop> {
        let spared = self.runs_left / 5;
        self.runs_left -= spared;
        self.halve()?;
        (self.runs_left, self.thoroughness) = (self.runs_left + spared, Thoroughness::Complete);
        let mut guesses = MOST_GUESSES;
        while self.try_likely_sets()? || self.guess(&mut guesses)? {}
        let explain = |(part, (together, mut failure)): (usize, (usize, Rejection))| {
            if together > 1 {
                failure.note =
                    format!("not tried alone; {together} hunks together: {}", failure.note);
            }
            (part, failure)
        };
        Ok(std::mem::take(&mut self.rest).into_iter().map(explain).collect())
    }

    fn rest(&self) -> Vec<usize> {
        self.rest.keys().copied().collect()
    }

    /// Keeps those of these parts that are not kept yet, if they pass, and says whether it did.
    fn try_keeping(&mut self, parts: &[usize]) -> Result<bool, Stop> {
        let parts =
            BTreeSet::from_iter(parts.iter().copied().filter(|it| self.rest.contains_key(it)));
        let parts = Vec::from_iter(parts);
        let failure = match self.failed.get(&parts) {
            _ if parts.is_empty() => return Ok(false),
            Some(known) => Some(known.clone()),
            None if self.runs_left == 0 => {
                self.thoroughness = Thoroughness::StoppedEarly;
                return Ok(false);
            }
            None => {
                self.runs_left -= 1;
                let mut all = Vec::from_iter(self.kept.iter().chain(&parts).copied());
                all.sort_unstable();
                (self.trial)(&all)?
            }
        };
        let Some(failure) = failure else {
            self.keep(&parts);
            return Ok(true);
        };
        for part in &parts {
            let worst = self.rest.get_mut(part).filter(|(together, _)| parts.len() <= *together);
            worst.into_iter().for_each(|it| *it = (parts.len(), failure.clone()));
        }
        self.failed.insert(parts, failure);
        Ok(false)
    }

    /// A set that failed with all of these parts in it still does, less those.
    fn keep(&mut self, parts: &[usize]) {
        self.kept.extend(parts);
        parts.iter().for_each(|part| drop(self.rest.remove(part)));
        let failed = std::mem::take(&mut self.failed).into_iter();
        let failed = failed.filter(|(set, _)| parts.iter().all(|it| set.binary_search(it).is_ok()));
        let less = |(mut set, failure): (Vec<usize>, _)| {
            set.retain(|part| !self.kept.contains(part));
            (set, failure)
        };
        self.failed = failed.map(less).collect();
    }

    /// The largest sets go first, so that a search that is cut short has kept the most.
    fn halve(&mut self) -> Result<(), Stop> {
        let mut failing = VecDeque::from([vec![self.rest()]]);
        while let Some(mut groups) = failing.pop_front().filter(|_| self.runs_left > 0) {
            if let [only] = &groups[..] {
                groups = groups::divided(self.shapes, only);
            }
            if groups.len() < 2 {
                continue;
            }
            let second = groups.split_off(groups.len() / 2);
            if self.try_keeping(&groups.concat())? {
                failing.push_back(second);
                continue;
            }
            failing.push_back(groups);
            if !self.try_keeping(&second.concat())? {
                failing.push_back(second);
            }
        }
        Ok(())
    }

    /// Parts that need each other break a test in common. Where no test is named, any might.
    fn failing_alike(&self) -> Groups {
        let tests = |part: usize| &self.rest[&part].1.tests;
        match self.rest() {
            rest if rest.iter().any(|&part| tests(part).is_empty()) => vec![rest],
            rest => groups::linked(&rest, |part| tests(part).iter().collect()),
        }
    }

    /// A test that needs two parts together fails with either of them alone.
    fn may_mend_each_other(&self, parts: &[usize]) -> bool {
        let tests = Vec::from_iter(parts.iter().map(|part| &self.rest[part].1.tests));
        let mut breakers = HashMap::<_, usize>::new();
        tests.iter().copied().flatten().for_each(|test| *breakers.entry(test).or_default() += 1);
        tests.iter().any(|own| own.is_empty()) || breakers.values().all(|&parts| parts > 1)
    }

    /// Those that seem to go together, each alone, and all but each. Says whether any is kept.
    fn try_likely_sets(&mut self) -> Result<bool, Stop> {
        let rest = self.rest();
        let all_but_each =
            |set: Vec<usize>| (0..set.len()).map(move |at| [&set[..at], &set[at + 1..]].concat());
        let alike = self.failing_alike();
        let linked = alike.iter().flat_map(|it| groups::by_shared_words(self.shapes, it));
        let linked = linked.chain(alike.clone());
        let (all_but_each, alone) =
            (linked.flat_map(all_but_each), rest.iter().map(|&it| vec![it]));
        // With too few runs for both, the kind that could keep the most goes first.
        let others: Box<dyn Iterator<Item = _>> = match 2 * rest.len() <= self.runs_left {
            true => Box::new(alone.chain(all_but_each)),
            false => Box::new(all_but_each.chain(alone)),
        };
        for set in groups::likely(self.shapes, &rest).into_iter().chain(others) {
            if self.thoroughness == Thoroughness::StoppedEarly {
                return Ok(false);
            }
            self.try_keeping(&set)?;
        }
        Ok(self.rest.len() < rest.len())
    }

    /// Each two, all but each two, each three and so on, until one of them is kept.
    fn guess(&mut self, guesses: &mut usize) -> Result<bool, Stop> {
        let mut alike = self.failing_alike();
        alike.sort_by_key(Vec::len);
        alike.iter().try_fold(false, |has_kept, it| Ok(has_kept || self.guess_among(it, guesses)?))
    }

    fn guess_among(&mut self, rest: &[usize], guesses: &mut usize) -> Result<bool, Stop> {
        if rest.len() > MOST_GUESSED_AMONG {
            *guesses = 0;
        }
        for (size, is_taken) in (2..=rest.len() / 2).flat_map(|size| [(size, true), (size, false)])
        {
            for chosen in choices(rest.len(), size) {
                if *guesses == 0 || self.thoroughness == Thoroughness::StoppedEarly {
                    self.thoroughness = self.thoroughness.max(Thoroughness::EachPart);
                    return Ok(false);
                }
                let places = (0..rest.len()).filter(|at| chosen.contains(at) == is_taken);
                let (set, runs_left) = (Vec::from_iter(places.map(|at| rest[at])), self.runs_left);
                if self.may_mend_each_other(&set) && self.try_keeping(&set)? {
                    return Ok(true);
                }
                *guesses -= runs_left - self.runs_left;
            }
        }
        Ok(false)
    }
}

/// Each way to choose `size` of the numbers below `count`, in order.
fn choices(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors(Some(Vec::from_iter(0..size)), move |last| {
        let raised = (0..size).rfind(|&at| last[at] < count - size + at)?;
        Some(last[..raised].iter().copied().chain(last[raised] + 1..).take(size).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::RepoPath;
    use crate::rejection::Cause;

    struct Case {
        shapes: Vec<Shape>,
        bad: Vec<usize>,
        /// Each passes whole or not at all.
        knots: Vec<Vec<usize>>,
    }

    impl Case {
        /// Four parts to a file, with no word in common.
        fn of(parts: usize, bad: &[usize], knots: &[&[usize]]) -> Self {
            let shape =
                |part| Shape::of_lines(RepoPath::new(format!("{}", part / 4)).as_ref(), b"", b"");
            let knots = knots.iter().map(|knot| knot.to_vec()).collect();
            Self { shapes: (0..parts).map(shape).collect(), bad: bad.into(), knots }
        }

        /// What is left out, and how many runs that took.
        fn search(&self) -> (Vec<usize>, usize, Thoroughness) {
            let (failure, mut runs) = (Rejection::new(Cause::Regression, ""), 0);
            let mut trial = |set: &[usize]| {
                runs += 1;
                let has = |part: &usize| set.contains(part);
                let is_cut = |knot: &Vec<usize>| knot.iter().any(has) && !knot.iter().all(has);
                let fails = self.bad.iter().any(has) || self.knots.iter().any(is_cut);
                Ok(fails.then(|| failure.clone()))
            };
            let all = Vec::from_iter(0..self.shapes.len());
            let mut search = Search::new(&self.shapes, (&all, failure.clone()), &mut trial, 300);
            let left_out = search.run().unwrap().into_iter().map(|(part, _)| part).collect();
            let thoroughness = search.thoroughness;
            (left_out, runs, thoroughness)
        }
    }

    #[test]
    fn one_bad_part_in_400_takes_at_most_18_runs() {
        for bad in 0..400 {
            let (left_out, runs, thoroughness) = Case::of(400, &[bad], &[]).search();
            assert_eq!((left_out, thoroughness), (vec![bad], Thoroughness::Complete));
            assert!(runs <= 18, "{runs} for {bad}");
        }
    }

    #[test]
    fn only_the_bad_parts_are_left_out_wherever_they_and_the_knots_lie() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut parts = Vec::from_iter(0..random.usize(8..40));
            random.shuffle(&mut parts);
            let mut bad = parts[..random.usize(1..=2)].to_vec();
            bad.sort_unstable();
            let knots = [&parts[2..random.usize(4..=5)], &parts[5..random.usize(5..=7)]];
            assert_eq!(Case::of(parts.len(), &bad, &knots).search().0, bad, "seed {seed}");
        }
    }

    #[test]
    fn many_bad_parts_cost_no_guesses() {
        let bad = Vec::from_iter((7..400).step_by(20));
        let (left_out, runs, thoroughness) = Case::of(400, &bad, &[]).search();
        assert_eq!((left_out, thoroughness), (bad, Thoroughness::EachPart));
        assert!(runs < 230, "{runs}");
    }

    #[test]
    fn a_knot_with_a_bad_part_is_left_out_whole() {
        assert_eq!(Case::of(20, &[9], &[&[2, 9, 17]]).search().0, [2, 9, 17]);
    }

    #[test]
    fn a_rename_of_400_parts_is_tried_whole() {
        let knot = Vec::from_iter((0..401).filter(|&part| part != 200));
        let mut case = Case::of(401, &[200], &[&knot]);
        for &part in &knot {
            case.shapes[part] = Shape::of_lines(None, b"old_name()", b"new_name()");
        }
        assert_eq!(case.search(), (vec![200], 1, Thoroughness::Complete));
    }

    #[test]
    fn a_rename_lands_without_the_strings_that_it_hit_too() {
        let strings = [30, 31, 250];
        let knot = Vec::from_iter((0..400).filter(|part| !strings.contains(part)));
        let mut case = Case::of(400, &strings[1..], &[&knot]);
        for (part, shape) in case.shapes.iter_mut().enumerate() {
            *shape = match strings.contains(&part) {
                true => Shape::of_lines(None, b"get('old_name')", b"get('new_name')"),
                false => Shape::of_lines(None, b"old_name('x')", b"new_name('x')"),
            };
        }
        let (left_out, runs, _) = case.search();
        assert!(left_out == strings[1..] && runs < 12, "{left_out:?} in {runs}");
    }

    #[test]
    fn a_search_among_many_bad_parts_stops_and_keeps_what_has_passed() {
        let bad = Vec::from_iter((0..1000).step_by(2));
        let (left_out, runs, thoroughness) = Case::of(2000, &bad, &[]).search();
        assert_eq!((runs, thoroughness), (300, Thoroughness::StoppedEarly));
        assert!(bad.iter().all(|part| left_out.contains(part)) && left_out.len() <= 1000);
    }
}
