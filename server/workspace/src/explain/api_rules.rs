//! What each API rule means, for its own page and for the page on a finding.

use crate::answers;

#[derive(Clone, Copy)]
pub(super) struct ApiRule {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) why: &'static str,
    pub(super) steps: &'static [&'static str],
}

const THEN_REMOVE: &str =
    "Once `precedent api consumers` lists none, and they are deployed, remove the old form.";

pub(super) const API_RULES: &[ApiRule] = &[
    ApiRule {
        name: "api/removed-field",
        title: "A response loses a field",
        why: "The call still succeeds, so nothing fails in the API or its tests. \
              A consumer finds out at run time, where it uses the field.",
        steps: &[
            "Keep returning the field, marked as deprecated.",
            "Change each consumer to do without it, and deploy them.",
            THEN_REMOVE,
        ],
    },
    ApiRule {
        name: "api/renamed-field",
        title: "A response's field is renamed",
        why: "To a consumer, a renaming is a removal: it asks for the old name, which is no longer there. \
              No refactoring tool follows a name across HTTP.",
        steps: &[
            "Keep the old name on the wire, or return both names.",
            "Move each consumer to the new name, and deploy them.",
            THEN_REMOVE,
        ],
    },
    ApiRule {
        name: "api/changed-type",
        title: "A response's value changes its type",
        why: "A typed consumer may fail to read the whole response. \
              An untyped one takes the new value, and fails or goes wrong where it uses it.",
        steps: &[
            "Keep the field as it was, and add the new form under another name.",
            "Move each consumer to that name, and deploy them.",
            THEN_REMOVE,
        ],
    },
    ApiRule {
        name: "api/removed-endpoint",
        title: "An endpoint is removed",
        why: "Each call to it gets 404 or 405 in place of an answer.",
        steps: &[
            "Keep serving the endpoint, marked as deprecated.",
            "Change each consumer to stop calling it, and deploy them.",
            THEN_REMOVE,
        ],
    },
    ApiRule {
        name: "api/moved-endpoint",
        title: "An endpoint moves",
        why: "Consumers hold the old method and path as text, so they still build, and then get 404 or 405.",
        steps: &[
            "Serve both the old and the new path.",
            "Move each consumer to the new one, and deploy them.",
            THEN_REMOVE,
        ],
    },
    ApiRule {
        name: "api/required-input",
        title: "A request needs something new",
        why: "A request that was valid before lacks it, and is refused, usually with 400 or 422.",
        steps: &[
            "Make it optional, with a default.",
            "Change each consumer to send it, and deploy them.",
            "Then make it required.",
        ],
    },
    ApiRule {
        name: "api/deploy-order",
        title: "The consumer must be deployed first",
        why: "The same branch changes the API and its consumer, so the code agrees with itself. \
              The consumer that is running now does not, and fails if the API is deployed before it.",
        steps: &[
            "Deploy the consumer, and wait until no old instance of it is running.",
            "Then deploy the API.",
        ],
    },
    ApiRule {
        name: "api/deprecated-field",
        title: "A deprecated field is read",
        why: "The API still returns the field, but has marked it for removal. This line will fail when it goes.",
        steps: &[
            "Read the field's declaration for its replacement.",
            "Change this line to use that, or to do without it.",
        ],
    },
    ApiRule {
        name: "api/unknown-field",
        title: "A field is read that the API does not return",
        why: "The endpoint has no field of this name, but has one that is spelt nearly the same. \
              Names on the wire must match exactly, in case and in underscores.",
        steps: &["Use the name as the API spells it."],
    },
];

impl ApiRule {
    /// With the rules on promises and answers, whose pages have the same parts.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let of_promises = precedent_promises::RULES.iter();
        let of_promises = of_promises.map(|&precedent_promises::Rule { name, title, why, steps }| Self {
            name,
            title,
            why,
            steps,
        });
        let of_answers = answers::rules::ALL.map(|answers::rules::Rule { name, title, why, steps }| Self {
            name,
            title,
            why,
            steps,
        });
        API_RULES.iter().copied().chain(of_promises).chain(of_answers)
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::all().find(|rule| rule.name == name || rule.name.rsplit('/').next() == Some(name))
    }

    pub(super) fn numbered_steps(self) -> String {
        (1..).zip(self.steps).map(|(number, step)| format!("{number}. {step}")).collect::<Vec<_>>().join("\n")
    }
}
