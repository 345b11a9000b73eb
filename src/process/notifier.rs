//! Being told by the kernel what is written in some folders. Only Linux has this here.

use std::path::{Path, PathBuf};

pub use platform::Notifier;

#[cfg(target_os = "linux")]
mod platform {
    use std::collections::HashMap;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
    use rustix::io::Errno;

    use super::{Path, PathBuf};
    use crate::process::os;

    pub struct Notifier {
        queue: OwnedFd,
        folders: HashMap<i32, PathBuf>,
    }

    impl Notifier {
        pub fn new() -> Option<Self> {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            Some(Self { queue, folders: HashMap::new() })
        }

        /// For the folder's own entries. `None` if the user's limit is reached.
        pub fn watch(&mut self, folder: &Path) -> Option<()> {
            let writes = WatchFlags::MODIFY | WatchFlags::ATTRIB | WatchFlags::MOVE;
            let flags = writes | WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::ONLYDIR;
            match inotify::add_watch(&self.queue, folder, flags) {
                Ok(id) => drop(self.folders.insert(id, folder.to_owned())),
                Err(Errno::NOSPC | Errno::NOMEM) => return None,
                // It is gone again, or nobody could read it.
                Err(_) => {}
            }
            Some(())
        }

        /// Each file or folder that was written, made or removed since the last call, with whether it
        /// is a folder. `None` if the kernel has dropped some.
        pub fn take(&mut self) -> Option<HashMap<PathBuf, bool>> {
            let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
            let (mut reader, mut written) = (Reader::new(&self.queue, &mut buffer), HashMap::new());
            loop {
                let event = match reader.next() {
                    Ok(event) if !event.events().contains(ReadFlags::QUEUE_OVERFLOW) => event,
                    Err(Errno::AGAIN) => return Some(written),
                    _ => return None,
                };
                let is_folder = event.events().contains(ReadFlags::ISDIR);
                if let Some((folder, name)) = self.folders.get(&event.wd()).zip(event.file_name())
                    && !(is_folder && event.events().contains(ReadFlags::ATTRIB))
                {
                    written.insert(folder.join(os::path(name.to_bytes())), is_folder);
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::collections::HashMap;

    use super::{Path, PathBuf};

    pub enum Notifier {}

    impl Notifier {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn watch(&mut self, _: &Path) -> Option<()> {
            match *self {}
        }

        pub fn take(&mut self) -> Option<HashMap<PathBuf, bool>> {
            match *self {}
        }
    }
}
