//! What was seen inside a program while it ran. Texts are as the program had them: long, and not scrubbed.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Observed {
    pub crashes: Vec<Crash>,
    /// Python's assertions and tests, in the order in which they ran.
    pub cases: Vec<Case>,
    /// Samples from just before a program was stopped, oldest first.
    pub passes: Vec<Pass>,
    pub writes: Vec<Write>,
}

impl Observed {
    pub(crate) fn extend(&mut self, other: Self) {
        self.crashes.extend(other.crashes);
        self.cases.extend(other.cases);
        self.passes.extend(other.passes);
        self.writes.extend(other.writes);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Point {
    /// A path for Python. For Java, the package's folders and the file's name.
    pub file: String,
    /// From 1.
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Value {
    /// The variable or expression that had it.
    pub name: String,
    /// As the language writes it.
    pub text: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// Of a string or a collection.
    pub length: Option<i64>,
    /// The text shows all of it, so equal texts are equal values.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Call {
    pub function: String,
    pub arguments: Vec<Value>,
}

/// The student's innermost frame when an exception was raised.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Crash {
    /// Empty outside tests.
    pub test: String,
    pub at: Point,
    pub values: Vec<Value>,
    /// Of a recursion that ran out of stack, outermost first.
    pub first_calls: Vec<Call>,
    pub last_calls: Vec<Call>,
    /// Named like a file that was not found.
    pub similar_files: Vec<String>,
}

/// One assertion, or a test that ended in another way.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Case {
    pub test: String,
    pub passed: bool,
    /// Its last call of the student's code, with the arguments as they were given.
    pub call: Option<Call>,
    pub actual: Option<Value>,
    pub expected: Option<Value>,
    /// `actual` is what `call` gave back.
    pub is_result: bool,
    /// The lines of the student's functions that ran.
    pub lines: Vec<Point>,
    pub ties: Vec<Tie>,
}

/// A `<`, `<=`, `>` or `>=` whose sides were equal.
#[derive(Clone, Debug, Deserialize)]
pub struct Tie {
    pub at: Point,
    /// Named by the whole comparison.
    pub value: Value,
}

/// The variables as a line was about to run.
#[derive(Clone, Debug, Deserialize)]
pub struct Pass {
    pub at: Point,
    pub values: Vec<Value>,
}

/// The line of code that began to write at a place in the output. Both of the place's numbers count from 0.
#[derive(Clone, Debug, Deserialize)]
pub struct Write {
    pub line: usize,
    pub column: usize,
    pub at: Point,
}
