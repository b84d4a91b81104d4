//! Turns whatever goes wrong in a format's library into one error.
//!
//! Some of them index by numbers from the file, and so panic if it is damaged.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::grid::error::{GridError, Invalid};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn damaged(format: &'static str, detail: impl Display) -> GridError {
    let detail = detail.to_string().chars().take(200).collect();
    Invalid::Damaged { format, detail }.into()
}

/// Runs a library's code, and none of our own, on a file of this format.
pub(super) fn guarded<T, E: Display>(
    format: &'static str,
    call: impl FnOnce() -> Result<T, E>,
) -> Result<T, GridError> {
    silence_guarded_panics();
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    match outcome {
        Ok(result) => result.map_err(|error| damaged(format, error)),
        Err(_) => Err(damaged(format, "its parts contradict one another")),
    }
}

/// Every other panic still goes to the hook that was there before.
fn silence_guarded_panics() {
    static INSTALL: Once = Once::new();
    if std::thread::panicking() {
        return;
    }
    INSTALL.call_once(|| {
        let earlier_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                earlier_hook(info);
            }
        }));
    });
}
