//! Flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use loshu::{Class, Engine, Rules, SimdLevel, Values};

use super::progress::When;
use super::{Status, note};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Csv,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// How to write the results; JSON is one object a line
    #[arg(short, long, value_enum, default_value_t)]
    pub format: Format,
    /// Write to this file, which appears whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub struct EngineOptions {
    /// Threads to use [default: every CPU that the process may use]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<usize>,
    /// Force an instruction set: baseline, sse2, sse4.2, avx2, avx512 or neon [default: the best]
    #[arg(long, value_name = "LEVEL", value_parser = parse_simd)]
    simd: Option<SimdLevel>,
    /// When to show progress on stderr
    #[arg(long, value_enum, value_name = "WHEN", default_value_t)]
    pub progress: When,
}

impl EngineOptions {
    pub fn engine(&self) -> anyhow::Result<Engine> {
        let mut engine = Engine::new();
        if let Some(threads) = self.threads {
            engine = engine.with_threads(threads)?;
        }
        if let Some(simd) = self.simd {
            engine = engine.with_simd(simd)?;
        }
        Ok(engine)
    }
}

pub fn parse_simd(name: &str) -> Result<SimdLevel, String> {
    if name == "auto" {
        return Ok(Engine::new().simd());
    }
    name.parse().map_err(|_| format!("this CPU has {}", SimdLevel::available_names()))
}

#[derive(Args)]
#[command(next_help_heading = "What counts as a match")]
pub struct RuleOptions {
    /// Which numbers a square may hold
    #[arg(long, value_enum, default_value_t)]
    values: Values,
    /// Which lines must share one sum
    #[arg(long, value_enum, default_value_t)]
    class: Class,
    /// The sum of every line
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    sum: Option<i128>,
}

impl RuleOptions {
    pub fn rules(&self) -> Rules {
        Rules { values: self.values, class: self.class, sum: self.sum }
    }
}

/// Holds a count against `--expect`.
pub fn expect(expected: Option<u128>, count: u128) -> Status {
    match expected {
        Some(expected) if expected != count => {
            note(format_args!("expected {expected}, but counted {count}"));
            Status::Failed
        }
        _ => Status::Success,
    }
}
