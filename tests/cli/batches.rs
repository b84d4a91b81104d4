//! Folders, parts, boards and archives, and outputs that are chosen by name.

use std::io::{Cursor, Write};

use crate::Shell;
use crate::shards::merges_to_the_whole;

const LO_SHU: &str = "4 9 2\n3 5 7\n8 1 6\n";

impl Shell {
    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// A grid with 40 squares, whole and as a folder of 16 parts.
    fn with_parts() -> Self {
        let shell = Self::new();
        shell.ok("loshu generate --rows 160 --columns 50 --plant 40 -o whole.csv; mkdir dump; split -d -l 10 whole.csv dump/part-");
        shell
    }
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::STORE);
    for &(name, content) in members {
        archive.start_file(name, stored).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn npy(shape: &str, cells: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({shape})}}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        cells,
    ]
    .concat()
}

/// Only the last of its three boards is magic. Another square lies across the first two.
fn stack() -> Vec<u8> {
    let boards = [
        [0, 0, 0, 4, 9, 2, 3, 5, 7],
        [8, 1, 6, 0, 0, 0, 0, 0, 0],
        [2, 7, 6, 9, 5, 1, 4, 3, 8],
    ];
    npy("3, 3, 3", boards.as_flattened())
}

#[test]
fn parts_are_joined_and_squares_across_them_count() {
    let shell = Shell::with_parts();
    assert_eq!(shell.ok("loshu scan dump/"), "40\n");
    assert_eq!(shell.ok("loshu scan --join dump/*"), "40\n");
    assert_eq!(
        shell.ok("cat dump/part-0* | loshu scan --join - dump/part-1*"),
        "40\n"
    );
    assert_eq!(
        shell.ok("loshu scan dump --list -f csv | cut -d, -f2-"),
        shell.ok("loshu scan whole.csv --list -f csv | cut -d, -f2-")
    );
    let apart = shell.run("loshu scan dump/* --total");
    assert!(apart.stdout.trim().parse::<u32>().unwrap() < 40);
    assert!(apart.stderr.contains("--join"), "{apart:?}");

    shell.write("dump/part-07", "4,9,2\n3,5,7\n");
    shell.refuses("loshu scan dump", "dump/part-07: this part is 3 cells wide");
}

#[test]
fn a_folder_names_its_grids_and_goes_on_past_a_bad_one() {
    let shell = Shell::new();
    shell.ok("mkdir -p in/deep in/_logs; echo x > in/_logs/a; echo x > in/.b");
    shell.write("in/9.txt", LO_SHU);
    shell.write("in/10.npy", stack());
    shell.write(
        "in/deep/two.npz",
        zip(&[("a.npy", &npy("1, 1", &[1])), ("b.txt", LO_SHU.as_bytes())]),
    );
    let lines = "1 in/9.txt\n0 in/10.npy[0]\n0 in/10.npy[1]\n1 in/10.npy[2]\n0 in/deep/two.npz[a]\n1 in/deep/two.npz[b.txt]\n";
    assert_eq!(shell.ok("loshu scan in/"), format!("{lines}3 total\n"));
    assert_eq!(shell.ok("loshu scan in --total --expect 3"), "3\n");
    assert_eq!(shell.json("loshu scan in --total -f json")["total"], 3);
    assert_eq!(
        shell.ok("loshu scan in --plot map.svg >/dev/null; grep -c 'marked at' map.svg"),
        "6\n"
    );
    shell.refuses("loshu scan in -o in/9.txt", "also an input");

    shell.write("in/9.bad", "4 9 2\n3 5\n");
    let outcome = shell.run("loshu scan in");
    assert_eq!((outcome.code, &*outcome.stdout), (Some(2), lines));
    shell.refuses("loshu scan in --total", "in/9.bad: line 2");
}

#[test]
fn parts_that_hold_boards_are_not_joined() {
    let shell = Shell::new();
    shell.ok("mkdir stacks texts");
    for part in ["part-0", "part-1"] {
        shell.write(&format!("stacks/{part}"), stack());
        shell.write(
            &format!("texts/{part}"),
            "NA 0 0\n\n4 9 2\n3 5 7\n\n8 1 6\n",
        );
    }
    assert_eq!(shell.ok("loshu scan stacks --total"), "2\n");
    assert_eq!(
        shell.ok("loshu scan texts --boards | cut -c1 | xargs"),
        "0 0 0 0 0 0 0\n"
    );
    shell.write("stacks/part-0", LO_SHU);
    shell.refuses(
        "loshu scan stacks",
        "stacks/part-1: the input holds several grids",
    );
}

#[test]
fn boards_keep_their_lines_and_repeat_no_remark() {
    let shell = Shell::new();
    shell.write("boards", format!("{LO_SHU}\n{LO_SHU}\n4 9 2\n3 x 7\n"));
    let outcome = shell.run("loshu scan --boards boards");
    assert_eq!(outcome.stdout, "1 boards[0]\n1 boards[1]\n");
    assert!(
        outcome.stderr.contains("boards[2]: line 10, field 2"),
        "{outcome:?}"
    );

    shell.write("many.npy", npy("500, 2, 2", &[0; 2000]));
    let remarks = shell.run("loshu scan many.npy").stderr;
    assert_eq!(remarks.lines().count(), 2, "{remarks}");
    assert!(remarks.contains("499 more grids"), "{remarks}");
    shell.refuses(
        "loshu scan many.npy --total --plot many.svg",
        "at most 64 grids",
    );
}

#[test]
fn batches_merge_to_the_whole() {
    let shell = Shell::with_parts();
    shell.ok("mkdir in; cp -r dump whole.csv data/sample.csv in; gzip -k in/whole.csv");
    shell.write("in/stack.npy", stack());
    shell.write(
        "in/two.zip",
        zip(&[("a", LO_SHU.as_bytes()), ("b", &stack())]),
    );
    for shards in [1, 2, 7] {
        for job in [
            "in",
            "in --list",
            "in --limit 50",
            "in --largest",
            "in --total",
            "--join dump/* --list",
            "in/stack.npy",
        ] {
            merges_to_the_whole(&shell, &format!("scan {job}"), shards);
        }
    }
    shell.refuses("loshu scan in --shard 0/2 > a; touch -d 2001-01-01 in/dump/part-03; loshu scan in --shard 1/2 | loshu merge a -", "inputs differ");
}

#[test]
fn check_takes_the_same_inputs() {
    let shell = Shell::new();
    shell.ok("mkdir in; loshu enumerate 4 --list -f csv -o in/all.csv; loshu enumerate 4 --list -o all.txt");
    shell.write("in/stack.npy", stack());
    let outcome = shell.run("loshu check in -f csv | cut -d, -f1,2,5 | sed -n '1p;7041,$p'");
    assert_eq!(
        outcome.stdout,
        "file,square,ok\nin/all.csv,7040,true\nin/stack.npy[0],1,false\nin/stack.npy[1],1,false\nin/stack.npy[2],1,true\n"
    );
    assert_eq!(
        shell.ok("loshu check all.txt -j 3"),
        shell.ok("loshu check all.txt -j 1")
    );

    // A fault far down ends that file, and no other.
    let outcome = shell
        .run("sed '30002s/ [0-9]*$/ x/' all.txt > bad.txt; loshu check bad.txt in/all.csv | wc -l");
    assert_eq!(outcome.stdout.trim(), (6000 + 7040).to_string());
    assert!(
        outcome.stderr.contains("bad.txt: line 30002"),
        "{outcome:?}"
    );
}

#[test]
fn the_name_of_an_output_picks_its_format() {
    let shell = Shell::new();
    for (name, format) in [
        ("r.csv", "csv"),
        ("r.JSON", "json"),
        ("r.jsonl", "json"),
        ("r.log", "text"),
    ] {
        for job in [
            "scan data/sample.csv",
            "enumerate 3",
            "construct 3",
            "check data/squares.txt",
        ] {
            shell.run(&format!("loshu {job} -o {name}"));
            assert_eq!(
                shell.ok(&format!("cat {name}")),
                shell.run(&format!("loshu {job} -f {format}")).stdout
            );
        }
    }
    assert_eq!(
        shell.ok("loshu enumerate 3 -f text -o r.csv; cat r.csv"),
        "8\n"
    );
    shell.refuses("loshu scan data/sample.csv -o r.parquet", "as .parquet");
    shell.refuses(
        "loshu scan data/sample.csv --plot x.png",
        "end the name in .svg",
    );
    assert!(!shell.path("r.parquet").exists() && !shell.path("x.png").exists());
}

#[test]
fn a_damaged_archive_or_a_foreign_folder_is_refused() {
    let shell = Shell::new();
    let whole = zip(&[("grid", LO_SHU.as_bytes())]);
    let at = whole
        .windows(5)
        .position(|bytes| bytes == b"3 5 7")
        .unwrap();
    shell.write("flipped", [&whole[..at], b"2", &whole[at + 1..]].concat());
    shell.refuses("loshu scan flipped", "checksum");
    shell.write("cut", &whole[..whole.len() - 9]);
    shell.refuses("loshu scan cut", "cut short");

    let nested = (0..2).fold(whole, |inner, _| zip(&[("inner", &inner)]));
    shell.write("nested", &nested);
    assert_eq!(shell.ok("cat nested | loshu scan"), "1\n");
    shell.write("deeper", zip(&[("inner", &nested)]));
    shell.refuses("loshu scan deeper", "nested deeper");
    shell.refuses(
        "mkdir z; touch z/.zarray; echo 1 > z/0.0; loshu scan z",
        "Zarr",
    );
    shell.refuses(
        "mkdir -p d/_delta_log; echo 1 > d/part-0; loshu scan d",
        "Delta",
    );
}
