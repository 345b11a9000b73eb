//! What each call of a fixer or a judge has cost. It is only ever appended to.

use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Key;
use crate::error::Result;
use crate::store::{Log, Store};

const PARTS: f64 = 1e9;

/// US dollars, in billionths, so that ten times 0.1 is 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Usd(u64);

impl TryFrom<f64> for Usd {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_amount = dollars.is_finite() && dollars >= 0.0;
        is_amount.then(|| Self((dollars * PARTS).round() as u64)).ok_or(NO_AMOUNT)
    }
}

const NO_AMOUNT: &str = "it takes dollars, such as 2.50";

impl std::str::FromStr for Usd {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().trim_start_matches('$').parse::<f64>().map_err(|_| NO_AMOUNT)?.try_into()
    }
}

impl From<Usd> for f64 {
    fn from(amount: Usd) -> Self {
        amount.0 as f64 / PARTS
    }
}

impl std::ops::Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// In cents, and finer only for less than a dollar.
impl std::fmt::Display for Usd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let dollars = f64::from(*self);
        let fine = format!("${dollars:.4}");
        if dollars < 1.0 && !fine.ends_with("00") {
            return f.pad(fine.trim_end_matches('0'));
        }
        f.pad(&format!("${dollars:.2}"))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Cost {
    pub time: Timestamp,
    pub finding: Key,
    pub agent: String,
    pub usd: Usd,
}

fn file(store: &Store) -> PathBuf {
    store.shared.join("costs.jsonl")
}

pub fn append(store: &Store, cost: Cost) -> Result<()> {
    Log::open(&file(store))?.append(&[cost])
}

/// All that was ever spent on each finding.
pub fn by_finding(store: &Store) -> Result<HashMap<Key, Usd>> {
    let mut totals = HashMap::new();
    for Cost { finding, usd, .. } in Log::read_whole_records(&file(store))? {
        totals.entry(finding).and_modify(|total| *total = *total + usd).or_insert(usd);
    }
    Ok(totals)
}
