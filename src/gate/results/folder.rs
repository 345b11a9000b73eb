//! The folder in which we ask runners to put their files.
//!
//! A runner in a loop or a script is given the same name each time. So a file that is whole is renamed
//! while the gate runs, long before the next runner has started, run its tests and written again.

use std::fs::File;
use std::io::{Read as _, Seek as _, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::store;

const INTERVAL: Duration = Duration::from_millis(10);

pub(in crate::gate) struct ResultFolder {
    dir: PathBuf,
    put_away: usize,
    last_look: Instant,
}

fn is_whole(file: &Path) -> bool {
    let mut end = Vec::new();
    let read = File::open(file).and_then(|mut file| {
        file.seek(SeekFrom::End(-32))?;
        file.read_to_end(&mut end)
    });
    read.is_ok() && end.trim_ascii().ends_with(b"</testsuites>")
}

impl ResultFolder {
    pub fn make(dir: &Path) -> Result<Self> {
        store::make_dir(dir).map(|()| Self {
            dir: dir.into(),
            put_away: 0,
            last_look: Instant::now(),
        })
    }

    pub fn put_away_finished(&mut self) {
        if self.last_look.elapsed() < INTERVAL {
            return;
        }
        self.last_look = Instant::now();
        let files = store::list(&self.dir).unwrap_or_default();
        for file in files.iter().filter(|file| file.extension().is_none() && is_whole(file)) {
            self.put_away += 1;
            // One that stays is read all the same.
            let _ = std::fs::rename(file, self.dir.join(format!("{:06}.xml", self.put_away)));
        }
    }
}
