//! What the agents of one command have cost so far, and how much they may.

use std::sync::{Mutex, PoisonError};

use crate::console::Console;
use crate::ledger::costs::Usd;

#[derive(Debug)]
pub struct Bill {
    budget: Option<Usd>,
    spent: Mutex<Option<Usd>>,
}

impl Bill {
    pub(super) fn new(budget: Option<Usd>) -> Self {
        Self { budget, spent: Mutex::default() }
    }

    /// `None` until an agent has reported a cost.
    pub fn spent(&self) -> Option<Usd> {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, cost: Usd) {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        *spent = Some(spent.unwrap_or_default() + cost);
    }

    pub fn has_budget(&self) -> bool {
        self.budget.is_some()
    }

    pub fn is_used_up(&self) -> bool {
        self.budget.zip(self.spent()).is_some_and(|(budget, spent)| spent >= budget)
    }

    /// Whether more paid work may start. If not, the user is told.
    pub fn allows_more(&self, console: &dyn Console) -> bool {
        let Some(budget) = self.budget.filter(|_| self.is_used_up()) else { return true };
        console.warn(&format!("the budget of {budget} is spent, so the rest stays pending"));
        false
    }
}
