//! `loshu bench`. Verdicts come from edited reports, so that no test depends on a clock.

use serde_json::{Value, json};

use crate::{Shell, root};

const QUICK: &str = "loshu bench --workload order4 --threads 1,2 --seconds 0.02";

/// Writes `report.json` with every sample multiplied by `factor`, after `edit`.
fn save(shell: &Shell, mut report: Value, factor: f64, edit: impl Fn(&mut Value)) {
    for result in report["results"].as_array_mut().unwrap() {
        result["seconds"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|sample| *sample = json!(sample.as_f64().unwrap() * factor));
    }
    edit(&mut report);
    std::fs::write(shell.path("report.json"), report.to_string()).unwrap();
}

#[test]
fn a_report_describes_itself() {
    let shell = Shell::new();
    let report = shell.json("loshu bench --workload scan-text,scan-binary --threads 2 --seconds 0 --samples 1 -f json --plot plot.svg");
    assert_eq!(
        (&report["format_version"], &report["machine"]["simd"]),
        (&json!(1), &json!(loshu::Engine::new().simd().to_string()))
    );
    assert_eq!(
        (
            &report["results"][1]["workload"],
            &report["results"][1]["bytes"]
        ),
        (&json!("scan-binary"), &json!(16 << 20))
    );
    assert!(shell.ok("cat plot.svg").contains("scan-text"));
}

#[test]
fn formats_for_dashboards() {
    let shell = Shell::new();
    let latency = &shell.json(&format!("{QUICK} -f bencher"))["order4/threads=2"]["latency"];
    let bounds = ["lower_value", "value", "upper_value"].map(|key| latency[key].as_f64().unwrap());
    assert!(
        bounds.is_sorted() && bounds[0] > 100.0,
        "nanoseconds: {bounds:?}"
    );
    let entry = &shell.json(&format!("{QUICK} -f github"))[0];
    assert!(
        entry["name"] == "order4/threads=1" && entry["unit"] == "ms" && entry["value"].is_f64(),
        "{entry}"
    );
    assert_eq!(
        shell
            .ok(&format!("{QUICK} -f csv"))
            .lines()
            .map(|line| line.split(',').count())
            .collect::<Vec<_>>(),
        [12; 3]
    );
}

#[test]
fn a_baseline_gates() {
    let shell = Shell::new();
    let (report, gate) = (
        shell.json(&format!("{QUICK} -f json")),
        format!("{QUICK} --baseline report.json"),
    );
    save(&shell, report.clone(), 1e-6, |_| ());
    assert_eq!(shell.run(&gate).code, Some(1));
    save(&shell, report.clone(), 1e6, |_| ());
    assert_eq!(
        shell.json(&format!("{gate} -f json"))["gate"][1]["verdict"],
        "faster"
    );
    save(&shell, report.clone(), 1.0, |report| {
        (0..2).for_each(|index| report["results"][index]["seconds"] = json!([1e-9]))
    });
    let outcome = shell.run(&gate);
    assert!(
        outcome.code == Some(0) && outcome.stderr.contains("inconclusive"),
        "{outcome:?}"
    );

    save(&shell, report.clone(), 1.0, |report| {
        report["machine"]["cpu"] = json!("Z80")
    });
    shell.refuses(&gate, "its cpu is \"Z80\"");
    save(&shell, report.clone(), 1.0, |report| {
        report["results"][0]["version"] = json!(0)
    });
    shell.refuses(&gate, "workload version 0 of order4");
    save(&shell, report, 1.0, |_| ());
    shell.refuses(
        "loshu bench --workload order5 --baseline report.json",
        "nothing to compare",
    );
    shell.refuses(
        "loshu bench --baseline data/sample.csv",
        "not a whole report",
    );
}

#[test]
fn another_build_gates() {
    let shell = Shell::new();
    shell.ok("printf '#!/bin/sh\\ncat report.json\\n' > other; chmod +x other");
    for (factor, code) in [(1e-6, 1), (1e6, 0)] {
        save(
            &shell,
            shell.json(&format!("{QUICK} -f json")),
            factor,
            |_| (),
        );
        assert_eq!(
            shell.run(&format!("{QUICK} --against ./other")).code,
            Some(code)
        );
    }
    shell.refuses(&format!("{QUICK} --against ./nowhere"), "cannot run it");
}

/// The file is never rewritten: it stands for what users have stored.
#[test]
fn a_report_of_format_version_1_still_compares() {
    let (shell, stored) = (Shell::new(), root().join("tests/reports/bench-v1.json"));
    let report = serde_json::from_slice(&std::fs::read(&stored).unwrap()).unwrap();
    save(&shell, report, 0.5, |report| {
        report["results"][0]["workload"] = json!("=cmd")
    });
    let table = shell.ok(&format!(
        "loshu bench --compare '{}' report.json -f csv",
        stored.display()
    ));
    assert_eq!(
        (
            table.lines().filter(|line| line.ends_with(",2")).count(),
            table.matches("\n'=cmd,").count()
        ),
        (7, 1),
        "{table}"
    );
}
