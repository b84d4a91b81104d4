//! Ending early and tidily: on a signal, and when the reader of stdout leaves.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Creates a temporary file that is removed if a signal ends the process.
pub fn removed_on_interrupt(
    create: impl FnOnce() -> io::Result<NamedTempFile>,
) -> io::Result<NamedTempFile> {
    let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    #[cfg(unix)]
    if drafts.is_empty() {
        unix::watch_signals();
    }
    create().inspect(|draft| drafts.push(draft.path().to_owned()))
}

/// Exits quietly once nothing reads stdout any more.
pub fn quit_when_stdout_closes() {
    #[cfg(unix)]
    unix::watch_stdout();
}

#[cfg(unix)]
mod unix {
    use std::sync::{Arc, PoisonError, mpsc};
    use std::{fs, io, thread};

    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::signal::*;
    use signal_hook::iterator::Signals;

    /// The signals that end a process, that can be caught, and that are not its own fault.
    const FATAL_SIGNALS: [libc::c_int; 10] = [
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU,
    ];

    /// A watcher is a courtesy: the job still runs where no thread can start.
    fn spawn(watcher: impl FnOnce() + Send + 'static) {
        drop(thread::Builder::new().stack_size(128 << 10).spawn(watcher));
    }

    fn remove_drafts_and(quit: impl FnOnce()) {
        let drafts = super::DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
        drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
        quit();
    }

    /// Whether the signal would end the process. `nohup` may have it ignored, or a profiler handle it.
    #[allow(unsafe_code)]
    fn has_default_action(signal: libc::c_int) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and a null new action only reads the current one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_DFL
        }
    }

    pub fn watch_signals() {
        let (ready, wait) = mpsc::channel::<()>();
        // The thread installs the handlers itself, so that none is left without a listener.
        spawn(move || {
            let signals = Signals::new(
                FATAL_SIGNALS
                    .into_iter()
                    .filter(|&signal| has_default_action(signal)),
            );
            // Once this is caught, a write past the limit on file sizes fails as on a full disk.
            drop(signal_hook::flag::register(SIGXFSZ, Arc::default()));
            drop(ready);
            if let Some(signal) = signals
                .ok()
                .and_then(|mut signals| signals.forever().next())
            {
                remove_drafts_and(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
            }
        });
        let _ = wait.recv();
    }

    pub fn watch_stdout() {
        spawn(|| {
            let stdout = io::stdout();
            let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
            if poll(&mut watched, None).is_ok() && watched[0].revents().contains(PollFlags::ERR) {
                remove_drafts_and(|| signal_hook::low_level::exit(0));
            }
        });
    }
}
