//! JUnit XML, from Surefire, Gradle and pytest. Only the test cases are read, never the properties.

use precedent_syntax::Language;

use super::{BadReport, Failure, Report, TestName, java, plain, pytest};

pub(super) fn read(text: &str) -> Result<Report, BadReport> {
    let document = roxmltree::Document::parse(text)?;
    let mut report = Report::default();
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let test = TestName::new(
            case.attribute("classname").unwrap_or_default(),
            case.attribute("name").unwrap_or_default(),
        );
        let Some(result) =
            case.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"))
        else {
            report
                .passed
                .extend((!case.children().any(|child| child.has_tag_name("skipped"))).then_some(test));
            continue;
        };
        let body = plain(&result.children().filter_map(|part| part.text()).collect::<String>());
        let lines: Vec<_> = body.lines().collect();
        let message = result.attribute("message").unwrap_or_default();
        let failure =
            java::read(&lines).into_iter().next().or_else(|| pytest::read_case(&lines)).unwrap_or_else(
                || match result.attribute("type") {
                    Some(name) if name.contains('.') => {
                        Failure::raised(Language::Java, name, message, Vec::new())
                    }
                    name => Failure::raised(Language::Python, name.unwrap_or("Failed"), message, Vec::new()),
                },
            );
        report.failures.push(Failure { test: Some(test), ..failure });
    }
    report.failures.truncate(super::MOST_FAILURES);
    // A test with several sets of parameters has passed only if all of them did.
    report.passed.retain(|test| !report.failures.iter().any(|failure| failure.test.as_ref() == Some(test)));
    Ok(report)
}
