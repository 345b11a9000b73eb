//! How many fixes may share a test run. N fixes never take more than 1.5 N + 10 runs.

/// Where a run stands.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    pub fixes: usize,
    /// Those that have not been tested yet.
    pub left: usize,
    pub runs_so_far: usize,
}

impl Budget {
    /// The largest batch that keeps within the budget, even if it fails and all that is left then
    /// goes one by one, with the baseline checked after every third.
    pub fn largest_batch(self) -> usize {
        let needed = self.runs_so_far + self.left + self.left.div_ceil(3) + 1;
        let slack = (self.fixes * 3 / 2 + 10).saturating_sub(needed);
        // A search takes one run for each halving, and up to three more where a suspect was wrong.
        1 << slack.saturating_sub(3).min(30)
    }
}

#[cfg(test)]
mod tests {
    use super::Budget;

    #[test]
    fn a_fresh_run_may_test_all_its_fixes_at_once() {
        for fixes in [1, 10, 40, 1_000, 200_000] {
            assert!(Budget { fixes, left: fixes, runs_so_far: 1 }.largest_batch() >= fixes);
        }
    }

    #[test]
    fn a_run_that_has_used_its_slack_goes_one_by_one() {
        assert_eq!(Budget { fixes: 40, left: 30, runs_so_far: 26 }.largest_batch(), 1);
        assert_eq!(Budget { fixes: 40, left: 30, runs_so_far: 25 }.largest_batch(), 2);
    }
}
