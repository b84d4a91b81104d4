//! Shards and `merge`.

use crate::{Shell, root};

pub fn merges_to_the_whole(shell: &Shell, job: &str, shards: u32) {
    shell.ok(&format!(
        "rm -f part-*; for i in $(seq 0 {}); do loshu {job} --shard $i/{shards} -j $((i % 3 + 1)) -o 'part-{{shard}}'; done",
        shards - 1
    ));
    for format in ["text", "csv", "json"] {
        assert!(
            shell.ok(&format!("ulimit -n 64; loshu merge part-* -f {format}"))
                == shell.ok(&format!("loshu {job} -f {format}")),
            "{job} in {shards}"
        );
    }
}

#[test]
fn merged_scans_equal_whole_ones() {
    let shell = Shell::new();
    shell.ok("for name in a.csv a.npy a.txt.gz; do loshu generate --rows 700 --columns 90 --plant 300 --order 4 -o $name; done");
    for shards in [1, 2, 7] {
        for question in [
            "-n 3..5 --values any",
            "-n 4 --list",
            "-n 4 --limit 450",
            "--largest",
        ] {
            merges_to_the_whole(
                &shell,
                &format!("scan a.csv a.npy a.txt.gz {question}"),
                shards,
            );
        }
    }
    merges_to_the_whole(&shell, "scan a.csv a.npy -n 4 --list", 1000);
}

#[test]
fn merged_enumerations_equal_whole_ones() {
    let shell = Shell::new();
    for shards in [1, 2, 7] {
        for job in [
            "4",
            "4 --list",
            "4 --unique --numbers -8..7 --limit 500",
            "5 --class associative",
            "5 --limit 3000",
            "6 --limit 2",
        ] {
            merges_to_the_whole(&shell, &format!("enumerate {job}"), shards);
        }
    }
    merges_to_the_whole(&shell, "enumerate 4 --list", 1000);
}

#[test]
fn a_bad_cell_has_its_true_line_in_a_shard() {
    let shell = Shell::new();
    shell.ok("(echo title; cat data/sample.csv; echo; sed '20s/^./x/' data/sample.csv) > bad");
    shell.refuses("loshu scan bad --shard 3/4", "bad: line 46, field 1");
    let merged = shell
        .run("for i in 0 1 2 3; do loshu scan bad data/sample.csv --shard $i/4; done | loshu merge -f json");
    let whole = shell.run("loshu scan bad data/sample.csv -f json");
    assert_eq!((merged.code, merged.stdout), (Some(2), whole.stdout));
}

#[test]
fn merge_refuses_anything_but_one_whole_set() {
    let shell = Shell::new();
    shell.ok("cp data/sample.csv a; for i in $(seq 0 7); do loshu scan a --list --shard $i/8 -o $i; done; loshu merge [0-7] --expect 3");
    shell.refuses(
        "loshu merge 0 1 3 7",
        "4 of 8 shards are missing: --array=2,4-6",
    );
    shell.refuses("loshu merge [0-7] 3", "shard 3 is repeated");
    for damage in ["head -c -9 0", "head -1 0", "tail -1 0", ":"] {
        shell.refuses(
            &format!("{damage} > cut; loshu merge cut [1-7]"),
            "cut short",
        );
    }
    shell.refuses(
        "loshu scan a --list --shard 0/8 --values any | loshu merge - [1-7]",
        "differ in rules",
    );
    shell.refuses(
        "loshu enumerate 4 --shard 0/8 | loshu merge - [1-7]",
        "differ in command",
    );
    shell.refuses(
        "loshu scan a --list --shard 0/9 | loshu merge - [1-7]",
        "9 shards",
    );
    shell.refuses(
        "sed 's/\"numbering\":/\"numbering\":9/' 0 | loshu merge - [1-7]",
        "numbered differently",
    );
    shell.refuses(
        "sed 's/\"format_version\":2/\"format_version\":3/' 0 | loshu merge - [1-7]",
        "format version 3",
    );
    shell.refuses(
        "tr 1 2 < data/sample.csv > a; loshu scan a --list --shard 0/8 | loshu merge - [1-7]",
        "inputs differ",
    );
    shell.refuses("cat a | loshu scan --shard 0/2", "is a stream");
}

/// These files are never rewritten: they stand for what users have stored.
#[test]
fn reports_of_every_format_version_merge() {
    let merge = |name: &str, format: &str| {
        Shell::new().ok(&format!(
            "loshu merge '{}' -f {format}",
            root().join("tests/reports").join(name).display()
        ))
    };
    assert_eq!(
        merge("scan-count-v1.jsonl", "csv"),
        "file,rows,columns,missing,count,error\ndata/sample.csv,24,32,0,3,\n"
    );
    assert_eq!(
        merge("scan-list-v1.jsonl", "csv").lines().last(),
        Some("data/sample.csv,18,26,3,15")
    );
    assert_eq!(
        merge("scan-list-v2.jsonl", "text"),
        merge("scan-list-v1.jsonl", "text")
    );
    assert_eq!(merge("enumerate-count-v1.jsonl", "text"), "880\n");
    assert_eq!(
        merge("enumerate-list-v1.jsonl", "text"),
        "1 6 5\n8 4 0\n3 2 7\n"
    );
}
