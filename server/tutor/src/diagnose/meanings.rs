//! What an error means, for when its cause is not known.

use precedent_syntax::Language;

use crate::{Failure, Outcome, trace::javac};

const MEANINGS: &[(&str, &str)] = &[
    ("IndexError", "a position was asked for that the sequence does not have"),
    ("IndexOutOfBoundsException", "a position was asked for that the array, list or string does not have"),
    ("TypeError", "a value of one type was used where another type is needed"),
    ("ValueError", "a function got a value of the right type that it still cannot work with"),
    ("AttributeError", "the value before a dot has nothing by the name after it"),
    ("UnboundLocalError", "a variable was read before it had been given a value"),
    ("RecursionError", "calls kept starting new calls, and none of them returned"),
    ("StackOverflowError", "calls kept starting new calls, and none of them returned"),
    ("ModuleNotFoundError", "an imported module is misspelt, or not installed for this Python"),
    ("ImportError", "the module was found, but not the name that was asked of it"),
    ("FileNotFoundError", "there is no such file, counting from the folder in which the program was started"),
    (
        "FileNotFoundException",
        "there is no such file, counting from the folder in which the program was started",
    ),
    ("JSONDecodeError", "the text that was read as JSON is not valid JSON"),
    ("OverflowError", "a number grew too large to be stored as a float"),
    ("StopIteration", "another item was asked of an iterator that has none left"),
    ("NoSuchElementException", "another item was asked of something that has none left"),
    ("NotImplementedError", "the program reached a part that is still to be written"),
    ("ClassCastException", "an object was cast to a class that it does not belong to"),
    ("IllegalArgumentException", "a method refused one of its arguments"),
    (
        "UnsupportedOperationException",
        "the object does not allow this operation; some lists cannot be changed",
    ),
    ("NegativeArraySizeException", "an array was created with a size below zero"),
];

/// A clause that starts in lower case.
pub(crate) fn meaning(failure: &Failure) -> String {
    let message = failure.message.lines().next().unwrap_or_default();
    let name = &failure.exception;
    match failure.outcome {
        Outcome::WrongAnswer if name.is_empty() => message.to_owned(),
        Outcome::WrongAnswer => {
            "the code ran, but its result is not the one that the check expects".to_owned()
        }
        Outcome::Interrupted => "the program was here when it was stopped".to_owned(),
        Outcome::Timeout => {
            "the program was still here when it was stopped, so it is slow or never ends".to_owned()
        }
        Outcome::CompileError if failure.language == Language::Java => match javac::meaning(message) {
            Some(meaning) => format!("the compiler says \"{message}\", which means that {meaning}"),
            None => format!("the compiler refused this line: {message}"),
        },
        Outcome::CompileError => {
            format!(
                "the program did not start, because Python could not read this line or the one before ({message})"
            )
        }
        _ => match MEANINGS.iter().find(|(known, _)| name.ends_with(known)) {
            Some((_, meaning)) => format!("`{name}` means that {meaning}"),
            None => format!("`{name}` was raised, and nothing caught it"),
        },
    }
}
