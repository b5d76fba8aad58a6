//! What each API rule means, for its own page and for the page on a finding.

use precedent_base::RulePage;

const THEN_REMOVE: &str =
    "Once `precedent api consumers` lists none, and they are deployed, remove the old form.";

pub const RULES: &[RulePage] = &[
    RulePage {
        name: "api/removed-field",
        title: "A field or parameter is removed",
        why: "The call still succeeds, so nothing fails in the API or its tests. \
              A consumer finds out at run time, where it uses the field. What it sends is ignored or refused.",
        steps: &[
            "Keep returning the field, marked as deprecated.",
            "Change each consumer to do without it, and deploy them.",
            THEN_REMOVE,
        ],
    },
    RulePage {
        name: "api/renamed-field",
        title: "A field is renamed",
        why: "To a consumer, a renaming is a removal: it asks for the old name, which is no longer there. \
              No refactoring tool follows a name across HTTP.",
        steps: &[
            "Keep the old name on the wire, or return both names.",
            "Move each consumer to the new name, and deploy them.",
            THEN_REMOVE,
        ],
    },
    RulePage {
        name: "api/changed-type",
        title: "A value changes its type or format",
        why: "A typed consumer may fail to read the whole response. \
              An untyped one takes the new value, and fails or goes wrong where it uses it.",
        steps: &[
            "Keep the field as it was, and add the new form under another name.",
            "Move each consumer to that name, and deploy them.",
            THEN_REMOVE,
        ],
    },
    RulePage {
        name: "api/removed-endpoint",
        title: "An endpoint is removed",
        why: "Each call to it gets 404 or 405 in place of an answer.",
        steps: &[
            "Keep serving the endpoint, marked as deprecated.",
            "Change each consumer to stop calling it, and deploy them.",
            THEN_REMOVE,
        ],
    },
    RulePage {
        name: "api/moved-endpoint",
        title: "An endpoint moves",
        why: "Consumers hold the old method and path as text, so they still build, and then get 404 or 405.",
        steps: &[
            "Serve both the old and the new path.",
            "Move each consumer to the new one, and deploy them.",
            THEN_REMOVE,
        ],
    },
    RulePage {
        name: "api/required-input",
        title: "A request needs something new",
        why: "A request that was valid before lacks it, and is refused, usually with 400 or 422.",
        steps: &[
            "Make it optional, with a default.",
            "Change each consumer to send it, and deploy them.",
            "Then make it required.",
        ],
    },
    RulePage {
        name: "api/changed-presence",
        title: "A field becomes optional",
        why: "A consumer that was promised the field uses it without looking, and fails when it is missing. \
              An optional request field, or a response field that is now always there, breaks nobody.",
        steps: &[
            "Keep returning the field, with an empty value if there is none.",
            "Or change each consumer to do without it, and deploy them first.",
        ],
    },
    RulePage {
        name: "api/changed-nullability",
        title: "A value may now be null, or may no longer be",
        why: "A null in a response fails where a consumer uses the value. A null in a request that was allowed is now refused.",
        steps: &["Change each consumer to cope with the new form, and deploy them.", "Then change the API."],
    },
    RulePage {
        name: "api/changed-enum",
        title: "An enum gains or loses values",
        why: "A generated client may refuse a response with a value that it does not know. \
              A request with a value that was taken away is refused.",
        steps: &[
            "Keep accepting the old values.",
            "Teach each consumer a new value before it is returned, or declare the list as x-extensible-enum.",
        ],
    },
    RulePage {
        name: "api/changed-constraint",
        title: "A bound, a pattern or another constraint changes",
        why: "A tighter one refuses requests that were valid. A looser one on a response lets through values \
              that a consumer has no room for.",
        steps: &[
            "Check the values that consumers really send, or can store.",
            "Change those that would not fit, and deploy them first.",
        ],
    },
    RulePage {
        name: "api/changed-alternative",
        title: "A oneOf, an anyOf or a list of types gains or loses a member",
        why: "A consumer has no branch for a new kind of response, and a request of a kind that was dropped is refused.",
        steps: &["Keep accepting the old kinds.", "Teach each consumer a new kind before it is returned."],
    },
    RulePage {
        name: "api/changed-default",
        title: "A default changes",
        why: "A caller that leaves the parameter out gets other behaviour, with no error to say so.",
        steps: &[
            "Have each consumer send the value that it relies on, and deploy them.",
            "Then change the default.",
        ],
    },
    RulePage {
        name: "api/changed-status",
        title: "An endpoint gains or loses a status code",
        why: "A consumer that tests for the old success code takes the new answer for a failure.",
        steps: &["Change each consumer to accept both codes, and deploy them.", "Then change the API."],
    },
    RulePage {
        name: "api/changed-media-type",
        title: "A body gains or loses a media type",
        why: "A consumer that sends or asks for the old one gets 415 or 406.",
        steps: &["Serve both media types until each consumer has moved."],
    },
    RulePage {
        name: "api/changed-security",
        title: "An endpoint needs other credentials",
        why: "A consumer that sends the old key, or a token without the new scope, gets 401 or 403.",
        steps: &[
            "List the new requirement beside the old one under security, so that either will do.",
            "Give each consumer the new credentials, and deploy them. Then drop the old requirement.",
        ],
    },
    RulePage {
        name: "api/changed-style",
        title: "A parameter is written in another way",
        why: "A new style or explode changes the URL: size=1&size=2 becomes size=1,2. The old one is misread, often with no error.",
        steps: &[
            "Keep the parameter as it was, and add the new form under another name until each consumer has moved.",
        ],
    },
    RulePage {
        name: "api/changed-deprecation",
        title: "A deprecation or its sunset date changes",
        why: "Consumers plan by the sunset date. Taking it away, bringing it forward or garbling it lets the removal come as a surprise.",
        steps: &[
            "Keep the date that was announced, as x-sunset: 2026-03-02.",
            "A later date is always safe.",
        ],
    },
    RulePage {
        name: "api/unreadable-contract",
        title: "A document or a manifest cannot be read",
        why: "What lies behind a syntax error or a broken reference cannot be compared, so it may hide any break.",
        steps: &["Mend the file or the reference, and check again."],
    },
    RulePage {
        name: "api/added-field",
        title: "A field or an optional parameter is added",
        why: "It takes nothing from a consumer, unless that one rejects fields it does not know.",
        steps: &["Nothing is needed."],
    },
    RulePage {
        name: "api/added-endpoint",
        title: "An endpoint is added",
        why: "No existing call changes.",
        steps: &["Nothing is needed."],
    },
    RulePage {
        name: "api/deploy-order",
        title: "The order of deployment matters",
        why: "The same branch changes the API and its consumer, so the code agrees with itself. \
              The consumer that is running now does not, and fails if the API is deployed before it.",
        steps: &[
            "Deploy the consumer, and wait until no old instance of it is running.",
            "Then deploy the API.",
            "If the consumer has followed a rename or a move, neither can go first. Release them at once, or serve both forms for a while.",
        ],
    },
    RulePage {
        name: "api/deprecated-field",
        title: "A deprecated field is read",
        why: "The API still returns the field, but has marked it for removal. This line will fail when it goes.",
        steps: &[
            "Read the field's declaration for its replacement.",
            "Change this line to use that, or to do without it.",
        ],
    },
    RulePage {
        name: "api/unknown-field",
        title: "A field is read that the API does not return",
        why: "The endpoint has no field of this name, but has one that is spelt nearly the same. \
              Names on the wire must match exactly, in case and in underscores.",
        steps: &["Use the name as the API spells it."],
    },
    RulePage {
        name: "api/unknown-endpoint",
        title: "A path is called that the API does not serve",
        why: "No route has this path, but one is spelt nearly the same. The call gets 404 in place of an answer.",
        steps: &["Use the path as the API spells it."],
    },
];
