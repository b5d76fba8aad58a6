//! Rules at their edges. A file in `cases/` holds snippets, each read as a file of its own by a student with no
//! history. A line that must get a hint ends in a comment `! kind`, and any other hint fails the test.

#![cfg(test)]

mod support;

use support::Student;

fn check(name: &str, snippets: &str) {
    let (student, mut faults) = (Student::new(), Vec::new());
    for snippet in snippets.replace("\r\n", "\n").split("\n--- ").skip(1) {
        let (title, code) = snippet.split_once('\n').unwrap();
        let marks = code.lines().zip(1..).filter_map(|(line, number)| {
            Some((line.split_once("#! ").or(line.split_once("//! "))?.1, number))
        });
        let expected: Vec<_> = marks.collect();
        for code in [code.to_owned(), code.replace('\n', "\r\n")] {
            let found = student.hints(name, &code);
            if found != expected {
                faults.push(format!("{title}: expected {expected:?}, found {found:?}"));
            }
        }
    }
    faults.dedup();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn python() {
    check("main.py", include_str!("cases/python.txt"));
}

#[test]
fn java() {
    check("Main.java", include_str!("cases/java.txt"));
}
