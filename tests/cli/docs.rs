//! Runs the `console` examples of the README and the docs. A `…` in their output matches anything.
//! An example must exit 0, unless `echo $?` follows it and shows another code.

use std::fs;

use crate::{Shell, root};

const SHOW_CODE: &str = "echo $?";

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else {
        return pattern == text;
    };
    let Some(text) = text.strip_prefix(start) else {
        return false;
    };
    (0..=text.len()).any(|at| text.get(at..).is_some_and(|tail| matches(rest, tail)))
}

/// Each command of a page, and what it prints.
fn examples(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```console\n$ ").skip(1);
    let blocks = blocks.filter_map(|rest| rest.split("```").next());
    let examples = blocks.flat_map(|block| block.split("\n$ "));
    examples.map(|example| example.split_once('\n').unwrap_or((example, "")))
}

#[test]
fn examples_print_what_the_docs_say() {
    let docs = fs::read_dir(root().join("docs")).unwrap();
    let pages = docs
        .map(|entry| entry.unwrap().path())
        .chain([root().join("README.md")]);
    let mut count = 0;
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let shell = Shell::new();
        let text = fs::read_to_string(&page).unwrap();
        let mut examples = examples(&text).peekable();
        while let Some((line, wanted)) = examples.next() {
            let shown_code = examples.next_if(|&(line, _)| line == SHOW_CODE);
            let code = shown_code.map_or(0, |(_, code)| code.trim().parse().unwrap());
            let line = line.replace("cargo run -q --release --", "loshu");
            let outcome = shell.run(&format!("set -eo pipefail; exec 2>&1; {line}"));
            let is_as_shown = matches(wanted.trim_end(), outcome.stdout.trim_end());
            assert!(
                is_as_shown && outcome.code == Some(code),
                "{}: {line}\n{outcome:?}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count >= 15, "only {count} examples were found");
}
