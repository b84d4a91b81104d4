//! What the command says about its input: questions, their answers, and remarks.

use crate::Shell;

const LO_SHU: &str = "4,9,2\\n3,5,7\\n8,1,6\\n";

#[test]
fn each_question_names_the_flag_that_answers_it() {
    let shell = Shell::new();
    let late_cell = format!("{}4,9,2\\n3,5,7\\n8,1,6\\n", "x,1,7\\n".repeat(70));
    for (text, flag) in [
        (format!("0,1,2\\n{LO_SHU}"), "--labels drop"),
        (format!("-,-,-\\n{LO_SHU}"), "--nodata=-"),
        (format!("{LO_SHU}*,1,1\\n"), "--nodata='*'"),
        (format!("{LO_SHU}\\\\N,1,1\\n"), "--nodata='\\N'"),
        (format!("Run,7,8\\n{LO_SHU}"), "--skip-rows 1"),
        (format!("x,y,value\\n{LO_SHU}"), "--skip-rows 1"),
        (
            "0.5,4,9,2\\n1.5,3,5,7\\n2.5,8,1,6\\n".to_owned(),
            "--skip-columns 1",
        ),
        (LO_SHU.replace(',', "\\t\\t"), "--separator blanks"),
        ("4920\\n3570\\n8160\\n????\\n".to_owned(), "--nodata"),
        (late_cell, "--nodata"),
    ] {
        shell.ok(&format!("printf -- '{text}' > grid"));
        shell.refuses("loshu scan grid", flag);
        if flag != "--nodata" {
            assert_eq!(
                shell.ok(&format!("loshu scan grid {flag}")),
                "1\n",
                "{text}"
            );
        }
    }
    assert_eq!(shell.ok("loshu scan grid --nodata x"), "1\n");
}

#[test]
fn a_hint_cannot_run_what_the_file_holds() {
    let outcome = Shell::new().run("printf '1,1\\n$(id),1\\n' | loshu scan");
    assert!(outcome.stderr.contains("--nodata='$(id)'"), "{outcome:?}");
}

#[test]
fn markers_add_up() {
    let line = format!("printf '{LO_SHU}-1,?,none of it\\n' | loshu scan -f json");
    let summary = Shell::new().json(&format!(
        "{line} --nodata -1 --nodata '?' --nodata 'none of it'"
    ));
    assert_eq!(
        (&summary["missing"], &summary["count"]),
        (&3.into(), &1.into())
    );
}

#[test]
fn what_is_skipped_is_remarked_in_every_format() {
    let shell = Shell::new();
    shell.ok("printf 'Title\\na,4,9,2\\n\\n# note\\nb,3,5,7\\nc,8,1,6\\n,,,\\n\\n' > grid");
    let remark = "loshu: grid: 3 × 3 cells (rows × columns); 1 line skipped above them; \
        2 lines without cells skipped between the rows; 1 line skipped below them; 1 column of labels dropped\n";
    for format in ["text", "csv", "json"] {
        for job in [
            "scan grid",
            "scan grid --list",
            "scan grid --shard 0/3 > 0; loshu scan grid --shard 1/3 > 1; loshu scan grid --shard 2/3 | loshu merge 0 1 -",
        ] {
            assert_eq!(
                shell.run(&format!("loshu {job} -f {format}")).stderr,
                remark
            );
        }
    }
    let clean = shell.run("printf '4,9,2\\r\\n3,5,7\\r\\n8,1,6\\r\\n\\r\\n' | loshu scan");
    assert_eq!(clean.stderr, "");
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_a_count_of_0_says_what_was_sought() {
    let shell = Shell::new();
    let scan = "loshu scan data/sample.csv --order 4";
    let seen = shell.ok(&format!(
        "script --quiet --return --command '{scan}' /dev/null"
    ));
    let sought = "24 × 32 cells (rows × columns); no magic square of order 4 that holds 1 to 16";
    assert!(seen.contains(sought), "{seen}");
    assert_eq!(shell.run(scan).stderr, "");
}

#[test]
fn check_reads_every_square_of_any_json() {
    let shell = Shell::new();
    let good = r#"{"name":"a \"cells\": ]","cells":[[4,9,2],[3,5,7],[8,1,6]]}"#;
    let bad = "{\n \"cells\" : [\n  [1, 2],\n  [3, 4]\n ]\n}";
    for json in [
        format!("{{\"squares\":[{good},{bad}]}}"),
        format!("[{good},\n{bad}]"),
        format!("{good} {bad}\n"),
        format!("{{\"first\":{good},\"rest\":{{\"deep\":[{bad}]}}}}"),
    ] {
        std::fs::write(shell.path("json"), &json).unwrap();
        let outcome = shell.run("loshu check json");
        assert_eq!(
            (outcome.code, &outcome.stderr[..]),
            (Some(1), "loshu: 2 squares: 1 ok, 1 not\n"),
            "{json}"
        );
    }
    for (json, cause) in [
        (
            format!("{{\"squares\":[{good},"),
            "ends before its brackets close",
        ),
        (
            format!("{{\"squares\":[{good},{{\"grid\":[[1,2],[3,4]]}}]}}"),
            "under the key",
        ),
        (
            format!("{good}\n{{\"error\":\"none\"}}"),
            "line 2: this JSON",
        ),
    ] {
        std::fs::write(shell.path("json"), &json).unwrap();
        let outcome = shell.run("loshu check json");
        assert!(
            outcome.code == Some(2) && outcome.stderr.contains(cause),
            "{json}: {outcome:?}"
        );
    }
}

#[test]
fn no_number_is_too_large_for_a_flag() {
    let shell = Shell::new();
    shell.ok("loshu generate --rows 9 --columns 9 -o a.npy; loshu generate --rows 9 --columns 9 -o a.csv");
    for number in [1 << 31, 1 << 61, (1 << 62) + 1, 1 << 63, u64::MAX] {
        for file in ["a.npy", "a.csv", "< <(cat a.npy)"] {
            for orders in [
                format!("{number}"),
                format!("{number}.."),
                format!("9..{number}"),
            ] {
                assert_eq!(
                    shell.ok(&format!("loshu scan --order {orders} {file}")),
                    "0\n"
                );
                shell.ok(&format!(
                    "loshu scan --order {orders} --list -f json {file}"
                ));
                shell.ok(&format!(
                    "loshu scan --order {orders} --largest --plot p.svg {file}"
                ));
            }
            for flag in [
                "--width",
                "--skip-rows",
                "--skip-columns",
                "--dtype u8 --width",
                "--sum",
            ] {
                shell.refuses(&format!("loshu scan {flag} {number} {file}"), "");
            }
        }
    }
}
