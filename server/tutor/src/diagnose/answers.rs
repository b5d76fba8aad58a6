//! What a wrong answer's values say: how they differ, what the failures share, and the causes that they prove.

use std::collections::BTreeSet;

use precedent_base::words::{count, markdown_code};
use precedent_runner::observed::{Case, Value};

use super::{
    Cause, Found, Inquiry, Place, follow,
    trials::Comparison,
    values::{self, code, number, text_of},
};
use crate::{Outcome, analysis::head_of, node::Node};

/// Something that can be special about an argument, in words and as a test.
type Trait = (&'static str, fn(&Value) -> bool);

const TRAITS: [Trait; 6] = [
    ("is empty", |value| value.length == Some(0)),
    ("has just one item", |value| value.length == Some(1)),
    ("is 0", |value| amount(value) == Some(0.0)),
    ("is negative", |value| amount(value).is_some_and(|number| number < 0.0)),
    ("holds a negative number", |value| {
        items(value).is_some_and(|all| all.iter().any(|it| it.starts_with('-')))
    }),
    ("holds the same item twice", |value| {
        items(value).is_some_and(|all| BTreeSet::from_iter(&all).len() < all.len())
    }),
];

fn amount(value: &Value) -> Option<f64> {
    value.text.parse().ok()
}

/// Of a flat list or tuple that is shown whole.
fn items(value: &Value) -> Option<Vec<&str>> {
    let inside = value.text.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?;
    let all = Vec::from_iter(inside.split(',').map(str::trim).filter(|item| !item.is_empty()));
    let is_flat = !inside.contains(['[', '(', '{', '…']) && !inside.contains("...");
    (is_flat && value.length.is_none_or(|length| length as usize == all.len())).then_some(all)
}

/// How an answer differs, as what follows "the answer".
fn difference(Comparison { actual, expected, .. }: &Comparison) -> Option<String> {
    let too = |excess: i64, [more, fewer]: [&'static str; 2]| {
        (excess.unsigned_abs(), if excess > 0 { more } else { fewer })
    };
    if let (Some(own), Some(wanted)) = (number(actual), number(expected)) {
        let (gap, way) = too(own.checked_sub(wanted)?, ["large", "small"]);
        return Some(format!("is {gap} too {way}"));
    }
    if let (Some(mut own), Some(mut wanted)) = (items(actual), items(expected)) {
        let (gap, way) = too(own.len() as i64 - wanted.len() as i64, ["many", "few"]);
        let is_same_order = own == wanted;
        own.sort_unstable();
        wanted.sort_unstable();
        return match gap {
            0 => {
                (own == wanted && !is_same_order).then(|| "has the right items in the wrong order".to_owned())
            }
            _ => Some(format!("has {} too {way}", count(gap as usize, "item"))),
        };
    }
    let (own, wanted) = (&actual.text, &expected.text);
    let squeezed = |text: &str| text.replace("\\n", "").replace(char::is_whitespace, "");
    let phrase = if [own, wanted].iter().all(|text| matches!(text.to_lowercase().as_str(), "true" | "false"))
    {
        "is the opposite of the right one"
    } else if own.to_lowercase() == wanted.to_lowercase() {
        "differs only in its capitals"
    } else if squeezed(own) == squeezed(wanted) {
        "differs only in its spaces or line breaks"
    } else {
        return None;
    };
    Some(phrase.to_owned())
}

impl<'f> Inquiry<'_, 'f> {
    /// The call and both values, and what this failure shares with the others.
    pub(super) fn describe_answer(&self, check: Option<&Place>) -> Vec<String> {
        let failure = self.trial.failure;
        let Some(comparison) = &self.trial.comparison else {
            let message = failure.message.lines().next().filter(|_| !failure.exception.is_empty());
            let said = message.filter(|_| failure.outcome == Outcome::WrongAnswer);
            let values = self.trial.crash.zip(check).map(|(crash, check)| values::describe(crash, check));
            let call = self.trial.case.and_then(|case| case.call.as_ref());
            let call = call.map(|call| format!("The last call was {}.", code(&values::call_text(call))));
            let said = said.map(|message| format!("The check says: {}.", code(message)));
            return said.into_iter().chain(call).chain(values.into_iter().flatten()).collect();
        };
        let [actual, expected] =
            [&comparison.actual, &comparison.expected].map(|it| markdown_code(&text_of(it)));
        let name = &comparison.actual.name;
        let told = match comparison.call.clone().or_else(|| self.call_in(check?)).map(|call| code(&call)) {
            Some(call) if comparison.is_result => format!("{call} gave {actual}"),
            Some(call) if name.is_empty() => format!("With {call}, the answer was {actual}"),
            Some(call) => format!("After {call}, {} was {actual}", code(name)),
            None if name.is_empty() => format!("The answer was {actual}"),
            None => format!("{} was {actual}", code(name)),
        };
        let mut sentences = vec![format!("{told}, but {expected} was expected.")];
        let alike =
            self.trials.iter().filter(|other| function_of(other.case) == function_of(self.trial.case));
        let all = Vec::from_iter(alike.filter_map(|other| other.comparison.as_ref()));
        let shared = difference(comparison)
            .filter(|own| all.iter().all(|other| difference(other).as_ref() == Some(own)));
        let smallest = format!("This is the smallest of {} failing checks.", all.len());
        match shared {
            Some(shared) if all.len() > 1 => {
                sentences.push(format!("{smallest} In each, the answer {shared}."))
            }
            Some(shared) if !shared.starts_with("is ") => sentences.push(format!("The answer {shared}.")),
            _ if all.len() > 1 && all.iter().all(|other| other.actual.text == comparison.actual.text) => {
                sentences.push(format!("{smallest} Each of them gets {actual}."));
            }
            _ if all.len() > 1 => sentences.push(smallest),
            _ => {}
        }
        sentences.extend(self.shared_trait());
        sentences
    }

    /// The check's call of the function that it tests, as it is written.
    fn call_in(&self, check: &Place) -> Option<String> {
        let tested = follow::callees(check, self.atlas.sources).into_iter().next()?;
        let name = tested.function()?.field_text("name");
        let mut calls = head_of(check.node()?).filter_map(Node::call);
        calls.find(|call| call.name == name).map(|call| call.node.text().to_owned())
    }

    /// The passing and the failing cases that tried the same function as this one.
    pub(super) fn cases(&self) -> (Vec<&Case>, Vec<&Case>) {
        let alike =
            self.observed.cases.iter().filter(|case| function_of(Some(case)) == function_of(self.trial.case));
        alike.partition(|case| case.passed)
    }

    fn shared_trait(&self) -> Option<String> {
        let (passing, failing) = self.cases();
        for (at, argument) in self.trial.case?.call.as_ref()?.arguments.iter().enumerate() {
            for (phrase, test) in TRAITS {
                let holds = |case: &&Case| {
                    case.call.as_ref().and_then(|call| call.arguments.get(at)).is_some_and(test)
                };
                if !passing.is_empty() && failing.iter().all(holds) && !passing.iter().any(holds) {
                    return Some(format!(
                        "Of the checks that ran, it fails only those in which {} {phrase}.",
                        code(&argument.name)
                    ));
                }
            }
        }
        None
    }

    /// A cause that the two values leave no doubt about.
    pub(super) fn shown_by_values(&self, check: &Place) -> Option<Found> {
        let (case, Comparison { actual, expected, .. }) = (self.trial.case?, self.trial.comparison.as_ref()?);
        let ran = Vec::from_iter(case.lines.iter().filter_map(|line| self.atlas.of_point(line)));
        if let (Some(own), Some(wanted)) = (amount(actual), amount(expected))
            && actual.type_name == "float"
            && own != wanted
            && (own - wanted).abs() <= 1e-12 * wanted.abs().max(1.0)
        {
            return Some((check.clone(), Cause::named(check, "float-equality", "", &[])?));
        }
        let content =
            |value: &Value| value.text.replace(['\'', '"', '[', ']', '(', ')', '{', '}', ',', ' '], "");
        let types = [("found", actual.type_name.as_str()), ("wanted", &expected.type_name)];
        if case.is_result
            && types[0].1 != types[1].1
            && content(actual) == content(expected)
            && !content(actual).is_empty()
        {
            let exit = ran.iter().rfind(|place| place.node().is_some_and(|it| it.is("return_statement")))?;
            return Some((exit.clone(), Cause::named(exit, "wrong-result-type", "", &types)?));
        }
        ran.iter().find_map(|place| self.short_range(place))
    }

    /// A range that ends at a parameter, whose value is what every failing answer lacks.
    fn short_range(&self, place: &Place) -> Option<Found> {
        let range =
            head_of(place.node()?).find(|node| node.is("call") && node.arguments_of("range").is_some())?;
        let bounds = range.arguments_of("range")?;
        let end = bounds.get(usize::from(bounds.len() > 1))?.text();
        let lacks_it = |case: &&Case| -> Option<bool> {
            let last = case.call.as_ref()?.arguments.iter().find(|argument| argument.name == end)?;
            let (actual, expected) = (case.actual.as_ref()?, case.expected.as_ref()?);
            if let (Some(own), Some(wanted)) = (items(actual), items(expected)) {
                return Some(wanted.split_last()? == (&last.text.as_str(), &own[..]));
            }
            let (own, wanted, last) = (amount(actual)?, amount(expected)?, amount(last)?);
            Some([own + last, own * last, own + last * last].contains(&wanted))
        };
        let (_, failing) = self.cases();
        let cause = Cause::named(place, "range-stops-short", "", &[("range", range.text()), ("end", end)])?;
        failing.iter().all(|case| lacks_it(case) == Some(true)).then(|| (place.clone(), cause))
    }
}

fn function_of(case: Option<&Case>) -> Option<&str> {
    Some(&case?.call.as_ref()?.function)
}
