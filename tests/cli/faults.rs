//! What goes wrong around a job: the files, the pipes, the limits and the signals.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;

use crate::Shell;

const ENDLESS_FIVES: &str = "yes 5,5,5,5,5,5,5,5";

#[test]
fn inputs_that_are_not_plain_files() {
    let shell = Shell::new();
    assert_eq!(
        shell
            .ok("mkfifo fifo; cat data/sample.csv > fifo & loshu scan fifo <(cat data/sample.csv) | tail -1"),
        "6 total\n"
    );
    assert_eq!(
        shell.ok("(read -r first; loshu scan) < data/sample.csv"),
        "2\n"
    );
    shell.refuses(
        "mkdir bare; loshu scan bare",
        "bare: the folder has no grid",
    );
    shell.refuses("loshu scan nowhere.csv", "nowhere.csv: No such file");
    shell.refuses(
        ": > empty; loshu scan empty -f csv",
        "empty: the input is empty",
    );
    shell.refuses("loshu scan - - < data/sample.csv", "only once");
}

#[test]
fn a_file_without_permission() {
    let shell = Shell::new();
    shell
        .ok("cp data/sample.csv secret; chmod 0 secret; cp \"$(command -v loshu)\" .; chmod 755 .");
    // Root may read anything.
    let user = if File::open(shell.path("secret")).is_ok() {
        "setpriv --reuid 65534 "
    } else {
        ""
    };
    shell.refuses(
        &format!("{user}./loshu scan secret"),
        "secret: Permission denied",
    );
}

#[test]
fn one_bad_file_among_several() {
    let shell = Shell::new();
    let outcome =
        shell.run("printf '1,2\\n1,2.5\\n' > bad; loshu scan data/sample.csv bad data/sample.csv");
    assert_eq!(
        (outcome.code, &outcome.stdout[..]),
        (Some(2), "3 data/sample.csv\n3 data/sample.csv\n")
    );
    assert_eq!(
        shell
            .run("loshu scan bad data/sample.csv -f csv -o out")
            .code,
        Some(2)
    );
    assert_eq!(
        shell.ok("cat out"),
        "file,rows,columns,missing,count,error\nbad,,,,,\"line 2, field 2: `2.5` is not a whole number, and cells are integers\"\ndata/sample.csv,24,32,0,3,\n"
    );
    shell.refuses("loshu scan bad -o out", "line 2");
    assert!(shell.ok("cat out").contains("data/sample.csv"));
}

#[test]
fn a_file_that_changes_under_the_scan() {
    let shell = Shell::new();
    for (name, truncates) in [
        ("a.csv", true),
        ("a.npy", true),
        ("a.csv", false),
        ("a.npy", false),
    ] {
        shell.ok(&format!(
            "loshu generate --rows 20000 --columns 1000 --range 5..5 -o {name}; touch -t 200001010000 {name}"
        ));
        // The listing blocks on its pipe, which holds the scan in the middle of the file.
        let line = format!("exec loshu scan {name} --values any --list -f csv");
        let mut child = shell
            .command(&line)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdout = child.stdout.take().unwrap();
        stdout.read_exact(&mut [0; 100]).unwrap();
        let file = File::options().write(true).open(shell.path(name)).unwrap();
        let length = file.metadata().unwrap().len();
        file.set_len(5000).unwrap();
        file.set_len(if truncates { 5000 } else { length }).unwrap();
        let rest = std::io::read_to_string(stdout).unwrap();
        assert!(rest.lines().skip(1).all(|line| line.ends_with(",3,15")));
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("the file changed"),
            "{output:?}"
        );
    }
}

#[test]
fn a_reader_that_leaves_ends_the_work_quietly() {
    let shell = Shell::new();
    for line in [
        format!("{ENDLESS_FIVES} | loshu scan --values any --list"),
        // Nothing more is ever written, so only watching the pipe can end this one.
        "(head -12 data/sample.csv; yes \"$(sed -n 5p data/sample.csv)\") | loshu scan --list -f csv"
            .to_owned(),
        "loshu enumerate 5 --list".to_owned(),
        "loshu construct 20000".to_owned(),
        "loshu generate --rows 1000000 --columns 1000 --range 0..0 -o -".to_owned(),
    ] {
        let outcome = shell.run(&format!("{line} | head -1; exit ${{PIPESTATUS[-2]}}"));
        assert_eq!(
            (outcome.code, outcome.stdout.lines().count(), &outcome.stderr[..]),
            (Some(0), 1, ""),
            "{line}"
        );
    }
}

#[test]
fn a_gate_whose_reader_leaves_does_not_pass() {
    let outcome =
        Shell::new().run("loshu enumerate 5 --list --expect 1 | head -1; exit $PIPESTATUS");
    assert_eq!((outcome.code, &outcome.stderr[..]), (Some(141), ""));
}

#[test]
fn output_to_an_open_stream_keeps_its_place() {
    let shell = Shell::new();
    shell.ok("ln -s /dev/stdout link");
    for (name, stream) in [
        ("/dev/stdout", 1),
        ("link", 1),
        ("log", 1),
        ("/dev/stderr", 2),
        ("/dev/fd/7", 7),
    ] {
        let around = format!("echo a >&{stream}; loshu enumerate 3 -o {name}; echo b >&{stream}");
        assert_eq!(
            shell.ok(&format!("{{ {around}; }} {stream}> log; cat log")),
            "a\n8\nb\n"
        );
    }
    assert_eq!(
        shell.ok("echo old > log; loshu enumerate 3 -o /dev/stdout >> log; cat log"),
        "old\n8\n"
    );
}

#[test]
fn a_stalled_pipe_holds_up_no_job_that_is_over() {
    let shell = Shell::new();
    shell.ok("loshu generate --rows 3000 --columns 1000 --plant 50 -o large.csv");
    for (input, flags, code) in [
        ("cat data/sample.csv", "--limit 1", 0),
        ("cat data/sample.csv", "--limit 3 --threads 1", 0),
        ("cat large.csv", "--limit 50", 0),
        ("gzip < large.csv", "--limit 1", 0),
        ("cat large.csv data/sample.csv", "", 2),
    ] {
        // The shell keeps the pipe open, so it never ends.
        let outcome = shell.run(&format!(
            "rm -f pipe; mkfifo pipe; exec 3<> pipe; {input} > pipe 3>&- 2>&- &
             timeout 60 loshu scan {flags} < pipe"
        ));
        assert_eq!(outcome.code, Some(code), "{input} {flags}: {outcome:?}");
    }
}

#[test]
fn escape_codes_in_arguments_do_not_reach_the_terminal() {
    let shell = Shell::new();
    for flag in [
        "--output",
        "--plot",
        "--shard",
        "--order",
        "--dtype",
        "--separator",
        "--nodata",
        "--",
    ] {
        let line = format!("CLICOLOR_FORCE=1 loshu scan nowhere {flag} $'no/\\e]0;x\\a\\e[35m'");
        let outcome = shell.run(&line);
        assert_eq!(outcome.code, Some(2), "{flag}: {outcome:?}");
        assert!(
            !outcome.stderr.contains(['\x1b', '\x07']),
            "{flag}: {outcome:?}"
        );
    }
}

#[test]
fn a_signal_leaves_the_old_output() {
    let shell = Shell::new();
    for (name, number) in [
        ("HUP", libc::SIGHUP),
        ("INT", libc::SIGINT),
        ("QUIT", libc::SIGQUIT),
        ("TERM", libc::SIGTERM),
        ("USR1", libc::SIGUSR1),
        ("USR2", libc::SIGUSR2),
        ("ALRM", libc::SIGALRM),
        ("XCPU", libc::SIGXCPU),
    ] {
        // A background job, or one under nohup, would inherit signals that are ignored.
        let outcome = shell.run(&format!(
            "ulimit -c 0; echo old > out; env --default-signal loshu enumerate 6 --force -o out &
             until compgen -G '.loshu-*'; do sleep 0.01; done; kill -{name} $!; wait $!"
        ));
        assert_eq!(outcome.code, Some(128 + number));
        assert_eq!(shell.ok("ls -A; cat out"), "data\nout\nold\n");
    }
}

#[test]
fn output_never_replaces_an_input() {
    let shell = Shell::new();
    shell.ok("cp data/sample.csv a; ln -s a link; ln a twin");
    for line in [
        "scan a -o a",
        "scan a -o link",
        "scan twin -o ./a",
        "scan -o a < a",
        "scan a --plot a",
        "check a -o a",
        "enumerate 3 --given-file <(:) -o data",
    ] {
        shell.refuses(
            &format!("loshu {line}"),
            if line.ends_with("data") {
                "directory"
            } else {
                "also an input"
            },
        );
    }
    shell.refuses("loshu scan a -o same --plot ./same", "cannot both");
    shell.ok("cmp a data/sample.csv; chmod 640 a; loshu enumerate 3 -o link");
    assert_eq!(
        shell.ok("ls -l a | cut -c 1-10; cat a; readlink link"),
        "-rw-r-----\n8\na\n"
    );
}

#[test]
fn file_names_stay_text() {
    use std::os::unix::ffi::OsStrExt;
    let shell = Shell::new();
    fs::copy(
        shell.path("data/sample.csv"),
        shell
            .0
            .path()
            .join(std::ffi::OsStr::from_bytes(b"=1+1,\"<b>\"&\x01\xff")),
    )
    .unwrap();
    assert!(
        shell
            .ok("loshu scan =* -f csv --plot map.svg")
            .contains("\n\"'=1+1,\"\"<b>\"\"&\x01\\xff\",24,")
    );
    assert_eq!(
        shell.json("loshu scan =* -f json")["file"],
        "=1+1,\"<b>\"&\x01\\xff"
    );
    assert!(
        shell
            .ok("cat map.svg")
            .contains("=1+1,&quot;&lt;b&gt;&quot;&amp;\\u{1}\\xff")
    );
}

#[cfg(target_os = "linux")]
mod limits {
    use super::*;

    #[test]
    fn a_full_disk() {
        let shell = Shell::new();
        for line in [
            "scan data/sample.csv > /dev/full",
            "enumerate 4 --list -o /dev/full",
            "construct 500 > /dev/full",
        ] {
            shell.refuses(&format!("loshu {line}"), "No space left");
        }
        shell.refuses(
            "ulimit -f 4; echo old > out; loshu enumerate 4 --list -o out",
            "cannot write",
        );
        assert_eq!(shell.ok("ls -A; cat out"), "data\nout\nold\n");
    }

    #[test]
    fn a_map_that_fails_becomes_a_stream() {
        let shell = Shell::new();
        shell.ok("truncate -s 1G zeros; printf '\\4\\11\\2\\3\\5\\7\\10\\1\\6' >> zeros");
        assert_eq!(
            shell.ok("ulimit -v 400000; loshu scan zeros -j 2 --dtype u1 --width 1 --order 1"),
            "1\n"
        );
    }

    #[test]
    fn threads_that_cannot_start() {
        Shell::new().refuses(
            "ulimit -v 200000; loshu enumerate 5 --threads 3000",
            "--threads",
        );
    }

    #[test]
    fn endless_input_meets_a_limit_under_a_memory_cap() {
        let shell = Shell::new();
        let rows = "printf '1,5,3\\n%.0s' $(seq 50)";
        for (source, cause) in [
            ("yes 1, | tr -d '\\n'".to_owned(), "memory"),
            ("yes ''".to_owned(), "blank or comment lines"),
            ("yes title".to_owned(), "hold no grid"),
            ("yes [".to_owned(), "two dimensions"),
            (
                format!("{rows}; yes 1, | tr -d '\\n'"),
                "line 51, field 4: ragged",
            ),
            (
                format!("{rows}; yes 1 | tr -d '\\n'"),
                "line 51, field 1: the field is longer than the limit",
            ),
            (
                "printf 'P5 2000000000 30000000 255\\n'; cat /dev/zero".to_owned(),
                "memory",
            ),
            (
                "printf 'P5 3 3 255\\n'; cat /dev/zero".to_owned(),
                "more than the 3 rows",
            ),
        ] {
            shell.refuses(
                &format!("({source}) 2> /dev/null | (ulimit -v 500000; loshu scan -j 2)"),
                cause,
            );
        }
        shell.refuses(
            &format!(
                "({rows}; yes ' ' | tr -d '\\n') | gzip -1 | (ulimit -v 500000; loshu scan -j 2)"
            ),
            "which is the limit",
        );
    }
}
