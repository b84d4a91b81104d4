//! Where results go: stdout, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use loshu::grid::files_in;
use same_file::Handle;
use tempfile::TempPath;

use super::streams::{self, Stream};
use super::{endings, progress, signals};

/// A buffered destination. A file that is dropped before [`Output::finish`] is left as it was.
pub struct Output(BufWriter<Destination>);

enum Destination {
    Stdout,
    /// A device, a FIFO or a standard stream, which cannot be replaced.
    Direct(File, PathBuf),
    Draft {
        file: File,
        draft: TempPath,
        target: PathBuf,
    },
}

impl Output {
    /// Opens `path`, or stdout for none or `-`. Refuses to replace one of `inputs`, where `-` is stdin.
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        let destination = match path.filter(|&path| path != "-") {
            None => Destination::Stdout,
            Some(path) => Destination::file(path, inputs)
                .with_context(|| format!("cannot write {}", path.display()))?,
        };
        Ok(Self(BufWriter::with_capacity(64 << 10, destination)))
    }

    /// Opens the output for a plot, which may not be the same as this one.
    pub fn open_beside(&self, path: &Path, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        endings::check_plot(path)?;
        let other = Self::open(Some(path), inputs)?;
        match (self.0.get_ref(), other.0.get_ref()) {
            (Destination::Stdout, Destination::Stdout) => {}
            (Destination::Draft { target, .. }, Destination::Draft { target: second, .. })
                if target == second => {}
            _ => return Ok(other),
        }
        bail!(
            "the plot and the results cannot both go to {}",
            path.display()
        )
    }

    /// Ends the process as soon as the reader of stdout leaves, even if nothing is being written.
    pub fn quit_when_reader_leaves(&self) {
        if matches!(self.0.get_ref(), Destination::Stdout) {
            signals::quit_when_stdout_closes();
        }
    }

    /// Flushes, and puts a file in its place.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        if let Destination::Draft {
            file,
            draft,
            target,
        } = self.0.into_parts().0
        {
            let persist = || file.sync_all().and_then(|()| Ok(draft.persist(&target)?));
            persist().with_context(|| format!("cannot write {}", target.display()))?;
        }
        Ok(())
    }
}

impl Destination {
    fn file(path: &Path, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        let existing = fs::metadata(path).ok();
        let mut target = path.to_owned();
        if let Some(existing) = &existing {
            let handle = existing
                .is_file()
                .then(|| Handle::from_path(path).ok())
                .flatten();
            if handle
                .as_ref()
                .is_some_and(|handle| inputs.iter().any(|input| holds(input, handle)))
            {
                bail!("it is also an input; choose another name");
            }
            match streams::named_by(path, handle.as_ref())? {
                Some(Stream::Stdout) => return Ok(Self::Stdout),
                Some(Stream::Other(file)) => return Ok(Self::Direct(file, target)),
                None => {}
            }
            // Also refuses a folder, or a file that its owner made read-only.
            let file = File::options().append(true).open(path)?;
            if !existing.is_file() {
                return Ok(Self::Direct(file, target));
            }
            // Through a link, replace the file and keep the link.
            target = fs::canonicalize(path)?;
        }
        let folder = &fs::canonicalize(
            target
                .parent()
                .filter(|&folder| folder != "")
                .unwrap_or(Path::new(".")),
        )?;
        let target = folder.join(target.file_name().context("it is not a file's name")?);
        let (file, draft) = signals::removed_on_interrupt(|| {
            tempfile::Builder::new()
                .prefix(".loshu-")
                .make_in(folder, |path| File::create_new(path))
        })?
        .into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self::Draft {
            file,
            draft,
            target,
        })
    }

    fn attempt<T>(
        &mut self,
        action: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        let (result, name) = match self {
            Self::Stdout => (
                progress::clear_of_bar_on_stdout(|| action(&mut io::stdout())),
                Path::new("stdout"),
            ),
            Self::Direct(file, target) | Self::Draft { file, target, .. } => {
                (action(file), target.as_path())
            }
        };
        result.map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot write {}: {error}", name.display()),
            )
        })
    }
}

/// Whether an input is this file, or a folder from which it would be read.
fn holds(input: &Path, file: &Handle) -> bool {
    let is_file = |handle: io::Result<Handle>| handle.is_ok_and(|handle| handle == *file);
    if input == "-" {
        is_file(Handle::stdin())
    } else if input.is_dir() {
        files_in(input)
            .into_iter()
            .flatten()
            .any(|path| is_file(Handle::from_path(path)))
    } else {
        // Opening a FIFO would block, or steal its data.
        input.is_file() && is_file(Handle::from_path(input))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|writer| writer.flush())
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
