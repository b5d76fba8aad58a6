//! Each tool's way of printing a failure, also as terminals and Windows change it.

#![cfg(test)]

use precedent_tutor::{Outcome, Report};

/// Each failure as `outcome exception at file:line in test`, for its innermost frame.
fn read(text: &str) -> Vec<String> {
    let describe = |failure: &precedent_tutor::Failure| {
        let frame = failure
            .frames
            .last()
            .map(|frame| format!(" at {}:{}", frame.path.rsplit('/').next().unwrap(), frame.line));
        let test = failure.test.as_ref().map(|test| format!(" in {}", test.name));
        format!(
            "{:?} {}{}{}",
            failure.outcome,
            failure.exception,
            frame.unwrap_or_default(),
            test.unwrap_or_default()
        )
    };
    Report::read(text).unwrap().failures.iter().map(describe).collect()
}

fn samples() -> Vec<(String, Vec<String>)> {
    let text = include_str!("cases/traces.txt").replace("\r\n", "\n");
    let sample = |part: &str| {
        let (expected, trace) = part.split_once('\n').unwrap();
        (
            trace.to_owned(),
            expected.split("; ").filter(|each| *each != "nothing").map(str::to_owned).collect(),
        )
    };
    text.split("\n>>>>> ").skip(1).map(sample).collect()
}

#[test]
fn every_format_is_read_however_it_was_saved() {
    for (trace, expected) in samples() {
        let coloured = trace.replace("line ", "line \x1b[35m").replace("Error", "Error\x1b[0m");
        let on_windows = trace.replace("/home/jo/lab/", r"C:\Users\Jo Ng\lab\").replace('\n', "\r\n");
        let is_xml = trace.starts_with('<');
        for text in
            [&trace, &on_windows, &format!("\u{feff}{trace}"), if is_xml { &trace } else { &coloured }]
        {
            assert_eq!(read(text), expected, "{text}");
        }
    }
}

#[test]
fn a_trace_cut_anywhere_is_read_without_a_fault() {
    for (trace, expected) in samples().into_iter().filter(|(trace, _)| !trace.starts_with('<')) {
        for (cut, _) in trace.char_indices().step_by(7) {
            for part in [&trace[..cut], &trace[cut..]] {
                assert!(read(part).len() <= expected.len() + 2, "{part}");
            }
        }
    }
}

#[test]
fn a_cause_gets_the_frames_that_it_shares_with_its_wrapper() {
    let text = "java.lang.RuntimeException: x\n\tat shop.Till.pay(Till.java:9)\nCaused by: java.lang.NumberFormatException: empty String\n\tat java.base/java.lang.Double.parseDouble(Double.java:651)\n\t... 1 more\n";
    let failure = Report::read(text).unwrap().failures.remove(0);
    assert_eq!(
        (failure.outcome, &*failure.frames[0].path, failure.frames[0].line),
        (Outcome::Exception, "shop/Till.java", 9)
    );
}

#[test]
fn a_broken_report_says_where() {
    let error = Report::read("<testsuite>\n<testcase name='a'></testsuite>").unwrap_err();
    assert!(error.to_string().contains("2:"), "{error}");
}
