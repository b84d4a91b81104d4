//! `loshu completions` and `loshu man`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::Status;
use super::output::Output;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  loshu completions bash > ~/.local/share/bash-completion/completions/loshu"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loshu man ~/.local/share/man/man1")]
pub struct Man {
    /// Where to write loshu.1, loshu-scan.1 and the rest
    folder: Option<PathBuf>,
}

fn print(bytes: &[u8]) -> anyhow::Result<Status> {
    let mut out = Output::open(None, &[])?;
    out.write_all(bytes)?;
    out.finish().map(|()| Status::Success)
}

pub fn completions(args: Completions, mut command: clap::Command) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "loshu", &mut script);
    print(&script)
}

pub fn man(args: Man, command: clap::Command) -> anyhow::Result<Status> {
    let Some(folder) = args.folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command.disable_help_subcommand(true)).render(&mut page)?;
        return print(&page);
    };
    let write = || {
        std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(command, &folder))
    };
    write()
        .with_context(|| format!("cannot write to {}", folder.display()))
        .map(|()| Status::Success)
}
