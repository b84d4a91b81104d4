//! The grids that a command is given, and their names.

use std::fmt;
use std::path::{Path, PathBuf, is_separator};

use anyhow::ensure;
use loshu::Input;
use loshu::grid::{GridName, file_name};
use serde::{Deserialize, Serialize};

use super::options::ReadingOptions;

/// What each input is called. Joined ones are one input.
pub struct Names(Vec<String>);

/// The name of one grid, such as `dump/a.npz[first]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<u64>,
    /// Whether it came out of a folder, or a file of several.
    pub is_member: bool,
}

pub fn open(
    files: &[PathBuf],
    reading: &ReadingOptions,
) -> anyhow::Result<(Names, Vec<Input<'static>>)> {
    ensure!(
        files.iter().filter(|path| *path == "-").count() < 2,
        "stdin can be read only once"
    );
    let options = reading.options();
    let input = |path: &PathBuf| {
        if path == "-" {
            Input::stdin()
        } else {
            Input::path(path)
        }
    };
    let inputs = files.iter().map(input);
    if reading.join {
        let name = match files {
            [first, .., last] => format!("{}..{}", name_of(first), name_of(last)),
            _ => files.iter().map(|only| name_of(only)).collect(),
        };
        return Ok((Names(vec![name]), vec![Input::joined(inputs).with(options)]));
    }
    let names = files.iter().map(|path| name_of(path));
    let inputs = inputs.map(|input| input.with(options.clone()));
    Ok((Names(names.collect()), inputs.collect()))
}

/// A shell completes a folder's name with a slash, which its files' names must not repeat.
fn name_of(path: &Path) -> String {
    let mut name = file_name(path);
    // The root keeps its only character.
    while name.len() > 1 && name.ends_with(is_separator) {
        name.pop();
    }
    name
}

impl Names {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn label(&self, name: GridName<'_>) -> Label {
        Label {
            file: [&self.0[name.input], name.suffix].concat(),
            board: name.board,
            is_member: !name.is_whole_input(),
        }
    }
}

impl Label {
    /// This label and those of the boards after it, `count` in all.
    pub fn and_later(&self, count: u64) -> impl Iterator<Item = Self> {
        (0..count).map(|step| Self {
            board: self.board.map(|board| board + step),
            ..self.clone()
        })
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.board.map_or(Ok(()), |board| write!(f, "[{board}]"))
    }
}
