//! Runs the `console` examples of the README and the docs. A `…` in their output matches anything.

use std::fs;

use crate::{Shell, root};

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else {
        return pattern == text;
    };
    text.strip_prefix(start).is_some_and(|text| {
        (0..=text.len()).any(|at| text.get(at..).is_some_and(|tail| matches(rest, tail)))
    })
}

#[test]
fn examples_print_what_the_docs_say() {
    let docs = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in docs
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
    {
        let (shell, text) = (Shell::new(), fs::read_to_string(&page).unwrap());
        for block in text
            .split("```console\n$ ")
            .skip(1)
            .filter_map(|rest| rest.split("```").next())
        {
            for example in block.split("\n$ ") {
                let (line, wanted) = example.split_once('\n').unwrap_or((example, ""));
                let outcome = shell.run(&format!(
                    "exec 2>&1; {}",
                    line.replace("cargo run -q --release --", "loshu")
                ));
                assert!(
                    matches(wanted.trim_end(), outcome.stdout.trim_end()),
                    "{}: {line}\n{}",
                    page.display(),
                    outcome.stdout
                );
                count += 1;
            }
        }
    }
    assert!(count >= 15, "only {count} examples were found");
}
