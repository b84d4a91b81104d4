//! Separators that compete, and tables that programs draw.

use crate::*;

fn separated_by(separator: Separator) -> ReadOptions {
    ReadOptions {
        separator: Some(separator),
        ..ReadOptions::default()
    }
}

fn bordered(border: &str) -> Vec<String> {
    let text = rows(
        |_| format!("{border} "),
        &format!(" {border} "),
        |cell| cell.to_string(),
    );
    text.lines()
        .map(|line| format!("{line} {border}\n"))
        .collect()
}

#[test]
fn rules_are_skipped() {
    let markdown = bordered("|");
    is_clean(format!(
        "{}|---|:-:|--:|---|---|\n{}",
        markdown[0],
        markdown[1..].concat()
    ));
    is_clean(format!(
        "|   |   |   |   |   |\n|---|---|---|---|---|\n{}",
        markdown.concat()
    ));
    is_clean(format!("+---+\n{}+---+\n", markdown.join("+===+\n")));
    is_clean(format!("┌───┐\n{}└───┘\n", bordered("│").join("├───┤\n")));
    is_clean(format!(
        " a | b | c | d | e\n---+---+---+---+---\n{}(5 rows)\n\n",
        plain(" | ")
    ));
    is_clean(format!(
        "  a    b    c    d    e\n---  ---  ---  ---  ---\n{}",
        plain("    ")
    ));
    is_clean(format!("```csv\n{}```\n", plain(",")));
    is_refused(
        format!("--- --- --- --- ---\n{}", plain(" ")),
        "line 1, field 1",
    );
    is_refused(format!("{0}-----\n{0}", plain(",")), "line 6");
    is_refused(
        markdown.concat().replace("| 6 | 3", "| x | 3"),
        "line 3, field 2",
    );
}

#[test]
fn a_separator_that_was_given_wins() {
    let none = ReadOptions::default();
    let aligned = plain("\t\t");
    is_refused(&aligned, "may align the cells");
    is_clean_with(&aligned, &separated_by(Separator::Blanks));
    reads_as(&aligned, &separated_by(Separator::Tab), (5, 9, 20, &[]));
    reads_as(plain(""), &separated_by(Separator::Blanks), (5, 1, 0, &[]));
    reads_as("49\n35\n", &none, (2, 1, 0, &[]));
    reads_as("49\n35\n", &separated_by(Separator::Digits), (2, 2, 0, &[]));
    reads_as("4,0\n9,0\n", &none, (2, 2, 0, &[]));
    reads_as(
        "4,0\n9,0\n",
        &separated_by(Separator::Semicolon),
        (2, 1, 0, &[]),
    );
    is_refused_with(plain(","), &separated_by(Separator::Tab), "line 1, field 1");
}

#[test]
fn tabs_that_only_align_are_blanks() {
    is_clean(plain("\t").replacen("\t1\t", "\t\t1\t", 1));
}

#[test]
fn a_footer_does_not_turn_the_rows_into_titles() {
    let labelled = rows(|row| format!("r{row},"), ",", |cell| cell.to_string());
    for footer in ["Total: 99", "Total 1 2 3", "Total,99", "Run;7"] {
        is_refused(format!("{labelled}{footer}\n"), "line 6");
    }
}

#[test]
fn a_table_of_coordinates_is_no_grid() {
    let points: String = (0..9)
        .map(|cell| format!("{},{},7\n", cell % 3, cell / 3))
        .collect();
    for header in ["x,y,value", "X,Y,Z", "row,col,height"] {
        is_refused(
            format!("{header}\n{points}"),
            "line 1: the header names coordinates",
        );
    }
    reads_as(
        "x,y,z\n4,9,2\n3,5,7\n8,1,6\n",
        &ReadOptions::default(),
        (3, 3, 0, &[(0, 0)]),
    );
}

#[test]
fn a_text_may_end_with_ctrl_z() {
    is_clean(plain(",") + "\x1a");
    is_clean(format!("{}\x1a", plain(" ").trim_end()));
    is_refused(format!("{0}\x1a{0}", plain(",")), "line 6");
}

#[test]
fn matlab_and_code() {
    let joined = |joint: &str| plain(" ").trim_end().replace('\n', joint);
    for joint in ["; ", ";\n", "\n "] {
        is_clean(format!("A = [{}];\n", joined(joint)));
        is_refused(
            format!("[{}", joined(joint)),
            "ends before its brackets close",
        );
    }
    is_refused(format!("   1.0e+03 *\n\n{}", plain("  ")), "scale factor");

    let list = plain(", ").trim_end().replace('\n', "], # [1, 2], [3]\n[");
    is_clean(format!("[ # rows\n[{list}]\n]"));
    let scalars = rows(|_| "[".to_owned(), ", ", |cell| format!("np.int64({cell})"));
    is_clean(scalars.replace('\n', "]\n"));
    is_refused(
        format!("[x, 0, 3, 8, 1]\n{}", scalars.replace('\n', "]\n")),
        "line 1, field 1",
    );
    is_refused(
        "[4 9 2] [3 5 7]\n[8 1 6] [0 0 0]\n",
        "more than two dimensions",
    );
}

#[test]
fn rows_with_another_separator_are_no_titles() {
    is_refused("4 9 2\n| 3 | 5 | 7 |\n| 8 | 1 | 6 |\n", "line ");
    for separator in [" ", ",", "\t"] {
        let below = "1 5 4\n3 3 3\n4 5 5\n4 4 4\n5 5 5\n".replace(' ', separator);
        for top in ["| 4 | 9 | 2 |\n", "4 ; 9 ; 2\n"] {
            is_refused(format!("{top}{below}"), "line ");
        }
    }
}
