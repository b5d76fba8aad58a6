use super::*;

/// The old schema, the new one, the rule, and whether it breaks a request and a response. No rule means no change.
#[rustfmt::skip]
const SCHEMA_CHANGES: &[(&str, &str, &str, bool, bool)] = &[
    ("{type: integer}", "{type: number}", "changed-type", false, true),
    ("{type: number}", "{type: integer}", "changed-type", true, false),
    ("{type: string}", "{type: int}", "changed-type", true, true),
    ("{type: string}", "{}", "changed-type", false, true),
    ("{type: integer, format: int32}", "{type: integer, format: int64}", "changed-type", false, true),
    ("{type: string}", "{type: string, format: uuid}", "changed-type", true, false),
    ("{type: array, items: {type: string}}", "{type: array, items: {type: boolean}}", "changed-type", true, true),
    ("{type: string}", "{type: string, nullable: true}", "changed-nullability", false, true),
    ("{type: [string, 'null']}", "{type: string}", "changed-nullability", true, false),
    ("{type: string, nullable: true}", "{type: [string, 'null']}", "", false, false),
    ("{type: string, x-nullable: true}", "{anyOf: [{type: string}, {type: 'null'}]}", "", false, false),
    ("{oneOf: [{enum: [null]}, {type: string}]}", "{allOf: [{type: string}], nullable: true}", "", false, false),
    ("{enum: [a, b]}", "{enum: [b, a, c]}", "changed-enum", false, true),
    ("{enum: [a, b]}", "{const: a}", "changed-enum", true, false),
    ("{enum: ['1']}", "{enum: [1]}", "changed-type", true, true),
    ("{type: string, enum: ['1']}", "{type: string, enum: [1]}", "", false, false),
    ("{enum: [a]}", "{enum: [a, 'null']}", "changed-enum", false, true),
    ("{enum: [a]}", "{enum: [a, null]}", "changed-nullability", false, true),
    ("{x-extensible-enum: [a]}", "{x-extensible-enum: [a, b]}", "changed-enum", false, false),
    ("{maxLength: 9}", "{maxLength: 5}", "changed-constraint", true, false),
    ("{minimum: 1}", "{minimum: 0}", "changed-constraint", false, true),
    ("{minimum: 1, exclusiveMinimum: true}", "{exclusiveMinimum: 1.0}", "", false, false),
    ("{allOf: [{maximum: 9}, {maximum: 5}]}", "{maximum: 5}", "", false, false),
    ("{pattern: a+}", "{pattern: b+}", "changed-constraint", true, false),
    ("{multipleOf: 4}", "{multipleOf: 2}", "changed-constraint", false, true),
    ("{not: {type: string}}", "{not: {description: x, type: string}}", "", false, false),
    ("{default: 1}", "{default: 2}", "changed-default", false, false),
    ("{type: string}", "{type: [string, boolean]}", "changed-alternative", false, true),
    ("{oneOf: [{type: string}, {type: array}]}", "{oneOf: [{type: array}, {type: string}]}", "", false, false),
    ("{oneOf: [{properties: {a: {}}}, {properties: {b: {}}}]}", "{oneOf: [{properties: {b: {}}}]}", "changed-alternative", true, false),
    ("{properties: {a: {}}}", "{type: object}", "removed-field", true, true),
    ("{properties: {a: {}, b: {}}}", "{allOf: [{properties: {b: {}}}, {properties: {a: {}}}]}", "", false, false),
    ("{properties: {a: {}}}", "{properties: {a: {}, b: {}}}", "added-field", false, false),
    ("{properties: {a: {}}, required: [a]}", "{properties: {a: {}}}", "changed-presence", false, true),
    ("{properties: {a: {deprecated: true, x-sunset: 2026-03-02}}}", "{type: object}", "removed-field", false, false),
    ("{properties: {a: {deprecated: true, x-sunset: 2026-03-03}}}", "{type: object}", "removed-field", true, true),
    ("{properties: {a: {deprecated: true, x-sunset: 2027-01-01}}}", "{properties: {a: {deprecated: true}}}", "changed-deprecation", true, true),
    ("{type: array, properties: {a: {}}}", "{type: array, items: {properties: {a: {}}}}", "", false, false),
];

/// The old operation, the new one, the rule and whether it breaks.
#[rustfmt::skip]
const OPERATION_CHANGES: &[(&str, &str, &str, bool)] = &[
    ("{responses: {200: {}}}", "{responses: {200: {}, 404: {}}}", "changed-status", false),
    ("{responses: {200: {}, 404: {}}}", "{responses: {404: {}}}", "changed-status", true),
    ("{responses: {200: {content: {text/csv: {}, text/xml: {}}}}}", "{responses: {200: {content: {text/csv: {}}}}}", "changed-media-type", true),
    ("{responses: {200: {content: {text/csv: {}}}}}", "{responses: {200: {content: {'Text/CSV; charset=utf-8': {}}}}}", "", false),
    ("{responses: {200: {headers: {ETag: {}}}}}", "{responses: {200: {}}}", "removed-field", true),
    ("{parameters: [{name: X-Key, in: header}]}", "{parameters: [{name: x-key, in: header}]}", "", false),
    ("{parameters: [{name: q, in: query}]}", "{}", "removed-field", true),
    ("{parameters: [{name: q, in: query, deprecated: true}]}", "{}", "removed-field", false),
    ("{}", "{parameters: [{name: q, in: cookie, required: true}]}", "required-input", true),
    ("{parameters: [{name: q, in: query, schema: {type: integer}}]}", "{parameters: [{name: q, in: query, schema: {type: string}}]}", "changed-type", false),
    ("{parameters: [{name: q, in: query, schema: {default: 1}}]}", "{parameters: [{name: q, in: query, schema: {default: 2}}]}", "changed-default", true),
    ("{parameters: [{name: slip, in: path, schema: {minimum: 1}}]}", "{parameters: [{name: slip, in: path, schema: {minimum: 2}}]}", "changed-constraint", true),
    ("{requestBody: {content: {text/csv: {}}}}", "{requestBody: {required: true, content: {text/csv: {}}}}", "required-input", true),
    ("{requestBody: {content: {text/xml: {schema: {type: object}}}}}", "{requestBody: {content: {text/xml: {schema: {type: string}}}}}", "changed-type", false),
    ("{requestBody: {content: {a/json: {schema: {required: [a, b]}}}}}", "{requestBody: {content: {a/json: {schema: {properties: {a: {}, b: {}}, oneOf: [{required: [a]}, {required: [b]}]}}}}}", "changed-alternative", true),
    ("{}", "{deprecated: true, x-sunset: 2027-01-01}", "changed-deprecation", false),
    ("{deprecated: true, x-sunset: 2027-01-01}", "{deprecated: true, x-sunset: 2026-06-01}", "changed-deprecation", true),
    ("{}", "{deprecated: true, x-sunset: soon}", "changed-deprecation", true),
    ("{parameters: [{name: q, in: query, schema: {type: array}}]}", "{parameters: [{name: q, in: query, style: form, explode: true, schema: {type: array}}]}", "", false),
    ("{parameters: [{name: q, in: query, schema: {type: array}}]}", "{parameters: [{name: q, in: query, style: pipeDelimited, explode: true, schema: {type: array}}]}", "", false),
    ("{parameters: [{name: q, in: query, explode: false, schema: {type: array}}]}", "{parameters: [{name: q, in: query, style: pipeDelimited, schema: {type: array}}]}", "changed-style", true),
    ("{parameters: [{name: q, in: query, schema: {anyOf: [{type: array}, {type: 'null'}]}}]}", "{parameters: [{name: q, in: query, explode: false, schema: {anyOf: [{type: array}, {type: 'null'}]}}]}", "changed-style", true),
    ("{parameters: [{name: q, in: query, schema: {type: string}}]}", "{parameters: [{name: q, in: query, explode: false, schema: {type: string}}]}", "", false),
    ("{parameters: [{name: q, in: header, schema: {type: array}}]}", "{parameters: [{name: q, in: header, explode: true, schema: {type: array}}]}", "", false),
    ("{parameters: [{name: q, in: path}]}", "{parameters: [{name: q, in: path, style: label}]}", "changed-style", true),
    ("{parameters: [{name: q, in: query, schema: {type: array}}]}", "{parameters: [{name: q, in: query, content: {application/json: {schema: {type: array}}}}]}", "changed-style", true),
    ("{parameters: [{name: a, in: query}]}", "{parameters: [{name: all, in: querystring, content: {application/x-www-form-urlencoded: {schema: {properties: {a: {}}}}}}]}", "", false),
    ("{responses: {200: {content: {application/jsonl: {schema: {items: {type: string}}}}}}}", "{responses: {200: {content: {application/jsonl: {itemSchema: {type: string}}}}}}", "", false),
];

fn diff(old: &str, new: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", old);
    sandbox.write("new.yaml", new);
    sandbox.json(&["api", "diff", "old.yaml", "new.yaml"])
}

fn messages(diff: &Value) -> Vec<&str> {
    diff["changes"]
        .as_array()
        .unwrap_or_else(|| panic!("{diff}"))
        .iter()
        .map(|it| it["message"].as_str().unwrap())
        .collect()
}

/// Compares all the operations in one run, each under a path of its own.
fn assert_verdicts(cases: &[(String, String, &str, bool)]) {
    let document = |operations: &mut dyn Iterator<Item = &String>| {
        let paths =
            operations.enumerate().map(|(number, operation)| format!("  /{number}: {{post: {operation}}}\n"));
        format!("openapi: 3.1.0\npaths:\n{}", paths.collect::<String>())
    };
    let found =
        diff(&document(&mut cases.iter().map(|it| &it.0)), &document(&mut cases.iter().map(|it| &it.1)));
    for (number, (old, new, rule, breaks)) in cases.iter().enumerate() {
        let mut changes = found["changes"].as_array().unwrap().iter();
        let first = changes.find(|change| change["endpoints"] == json!([format!("POST /{number}")]));
        let expected = (!rule.is_empty()).then(|| (json!(format!("api/{rule}")), json!(breaks)));
        assert_eq!(
            first.map(|it| (it["rule"].clone(), it["breaking"].clone())),
            expected,
            "{old} to {new}: {first:#?}"
        );
    }
}

#[test]
fn a_request_may_allow_more_and_a_response_less() {
    let body =
        |schema| format!("{{content: {{application/json: {{schema: {{properties: {{it: {schema}}}}}}}}}}}");
    let request = |schema| format!("{{requestBody: {}}}", body(schema));
    let response = |schema| format!("{{responses: {{200: {}}}}}", body(schema));
    let cases = SCHEMA_CHANGES.iter().flat_map(|&(old, new, rule, in_request, in_response)| {
        [(request(old), request(new), rule, in_request), (response(old), response(new), rule, in_response)]
    });
    assert_verdicts(&Vec::from_iter(cases));
}

#[test]
fn parameters_statuses_media_types_and_sunsets_follow_the_policy() {
    let cases = OPERATION_CHANGES
        .iter()
        .map(|&(old, new, rule, breaks)| (old.to_owned(), new.to_owned(), rule, breaks));
    assert_verdicts(&Vec::from_iter(cases));
}

#[test]
fn security_breaks_a_client_that_meets_no_requirement_any_more() {
    let document = |(shared, operation): (&str, &str)| {
        format!(
            "
openapi: 3.1.0
security: [{shared}]
paths: {{/a: {{get: {{{operation}}}}}, /b: {{get: {{}}}}}}
components:
  securitySchemes:
    key: {{type: apiKey, in: header, name: X-Key}}
    sameKey: {{type: apiKey, in: header, name: x-key}}
    jwt: {{type: http, scheme: Bearer}}
    basic: {{type: http, scheme: basic}}
    oauth: {{type: oauth2, flows: {{password: {{tokenUrl: 'https://a.example/token'}}}}}}
    rehosted: {{type: oauth2, flows: {{password: {{tokenUrl: 'https://b.example/token'}}}}}}
    machines: {{type: oauth2, flows: {{clientCredentials: {{tokenUrl: /token}}}}}}
"
        )
    };
    let header = "parameters: [{name: Authorization, in: header, required: true}]";
    #[rustfmt::skip]
    let cases = [
        (("", ""), ("key: []", ""), "the API now needs a key in the header x-key", true),
        (("key: []", "security: []"), ("key: []", ""), "GET /a now needs a key in the header x-key", true),
        (("key: []", ""), ("key: []", "security: [{}, key: []]"), "GET /a no longer needs credentials", false),
        (("key: []", ""), ("sameKey: []", ""), "", false),
        (("key: []", ""), ("key: [], basic: []", ""), "the API now also accepts basic authentication", false),
        (("basic: [], jwt: []", ""), ("jwt: []", ""), "the API now needs a bearer token, where basic authentication was enough", true),
        (("jwt: []", ""), ("{jwt: [], key: []}", ""), "the API now needs a bearer token and a key in the header x-key, where a bearer token was enough", true),
        (("oauth: [a, b]", ""), ("oauth: [b]", ""), "the API now also accepts a bearer token with the scope b", false),
        (("oauth: [a]", ""), ("rehosted: [a]", ""), "", false),
        (("oauth: []", ""), ("machines: []", ""), "the API no longer takes tokens from the password flow at /token", true),
        (("", ""), ("", header), "GET /a now needs an Authorization header", true),
        (("", header), ("", "security: [jwt: []]"), "", false),
    ];
    for (old, new, message, breaks) in cases {
        let found = diff(&document(old), &document(new));
        let expected = Vec::from_iter(Some(message).filter(|it| !it.is_empty()));
        assert_eq!((messages(&found), &found["breaking"]), (expected, &json!(breaks)), "{old:?} to {new:?}");
    }
}

#[test]
fn a_discriminator_brings_in_every_heir_with_the_value_that_selects_it() {
    let old = "
swagger: '2.0'
paths: {/pets: {post: {parameters: [{name: pet, in: body, schema: {$ref: '#/definitions/Pet'}}]}}}
definitions:
  Pet: {discriminator: kind, properties: {kind: {type: string}, name: {}, friend: {$ref: '#/definitions/Pet'}}}
  Cat: {allOf: [$ref: '#/definitions/Pet', properties: {lives: {}}]}
  Lion: {allOf: [$ref: '#/definitions/Cat', properties: {mane: {}}]}
";
    let after = |from, to| diff(old, &old.replace(from, to));
    assert_eq!(messages(&after("mane: {}", "")), ["removed Lion.mane"]);
    assert_eq!(messages(&after("name: {}, ", "")), ["removed Pet.name"]);
    assert_eq!(messages(&after("Lion: {", "Leo: {x-discriminator-value: Lion, ")), [""; 0]);
    assert_eq!(after("Lion: {", "Leo: {")["breaking"], true);
}

#[test]
fn an_operation_is_served_beneath_its_nearest_servers() {
    let document = |shared: &str, path: &str, own: &str| {
        format!(
            "openapi: 3.2.0\nservers: [{shared}]\npaths: {{/a: {{get: {{}}}}, {path}: {{additionalOperations: {{COPY: {{servers: [{own}]}}}}}}}}"
        )
    };
    let old = document("url: /v1", "/b", "url: 'https://files.example/v1'");
    let after = |shared, path, own| diff(&old, &document(shared, path, own));
    assert_eq!(messages(&after("url: /v1", "/b", "")), [""; 0]);
    assert_eq!(messages(&after("url: /v1", "/v1/b", "url: /")), [""; 0]);
    assert_eq!(messages(&after("url: /v1", "/b", "url: /v2")), ["moved COPY /v1/b to COPY /v2/b"]);
    assert_eq!(after("url: /v2", "/b", "url: /v1")["changes"][0]["endpoints"], json!(["GET /a"]));
}

#[test]
fn a_reference_may_name_an_anchor_or_an_id() {
    let old = "
openapi: 3.1.0
paths: {/a: {get: {responses: {200: {content: {application/json: {schema: {$ref: 'https://shop.example/order'}}}}}}}}
components:
  schemas:
    Order:
      $id: https://shop.example/order
      properties: {to: {$ref: address}, line: {$ref: '#/$defs/Line'}, price: {$ref: '#Money'}}
      $defs: {Line: {properties: {count: {}}}, Price: {$anchor: Money, properties: {cents: {}}}}
    Address: {$id: 'https://shop.example/address', properties: {town: {}}}
";
    let found = diff(old, &old.replace("count: {}", "").replace("cents: {}", "").replace("town: {}", ""));
    assert_eq!(messages(&found), ["removed Money.cents", "removed Line.count", "removed address.town"]);
    assert_eq!(found["notes"], json!([]));
}

#[test]
fn one_changed_schema_is_one_change_through_cycles_anchors_and_inheritance() {
    let old = "
openapi: 3.0.3
x-shared: &pet {200: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}}
paths:
  /pets/{id}: {get: {responses: *pet}, put: {responses: {<<: *pet}, requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Cat'}}}}}}
  /pets/{id}:feed: {post: {responses: *pet}}
  /pets/{id}:walk: {post: {responses: *pet}}
components:
  schemas:
    Pet:
      oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}]
      properties:
        name: {type: string}
        mood: {$ref: '#/components/schemas/Mood'}
        friends: {items: {$ref: '#/components/schemas/Pet'}}
    Cat: {allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {lives: {type: integer}}}]}
    Dog: {allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {wag: {$ref: '#/components/schemas/Mood'}}}]}
    Mood: {enum: [calm]}
";
    assert_eq!(messages(&diff(old, &old.replace("{id}", "{pet}"))), [""; 0]);
    let found =
        diff(old, &old.replace("        name: {type: string}\n", "").replace("[calm]", "[calm, wild]"));
    assert_eq!(messages(&found), ["removed Pet.name", "Mood now also allows \"wild\""]);
    let removal = &found["changes"][0];
    assert_eq!(
        removal["endpoints"],
        json!(["GET /pets/{id}", "POST /pets/{id}:feed", "POST /pets/{id}:walk", "PUT /pets/{id}"])
    );
    assert_eq!((&removal["field"], &removal["old"]["line"]), (&json!("name"), &json!(13)));
}

#[test]
fn swagger_2_in_json_equals_its_openapi_3_form() {
    let old = json!({
        "swagger": "2.0", "basePath": "/v1", "produces": ["application/json"],
        "paths": { "/pets": { "post": {
            "parameters": [
                { "name": "limit", "in": "query", "type": "integer", "maximum": 9 },
                { "name": "tag", "in": "formData", "type": "string", "required": true },
            ],
            "responses": { "200": { "schema": { "$ref": "#/definitions/Pet" } } },
        } } },
        "definitions": { "Pet": { "properties": { "name": { "type": "string", "x-nullable": true } } } },
    });
    let new = "
openapi: 3.1.0
servers: [{url: 'https://pets.example/v1'}]
paths:
  /pets:
    post:
      parameters: [{name: limit, in: query, schema: {type: integer, maximum: 9}}]
      requestBody:
        required: true
        content: {application/x-www-form-urlencoded: {schema: {required: [tag], properties: {tag: {type: string}}}}}
      responses: {'200': {content: {application/json: {schema: {properties: {name: {type: [string, 'null']}}}}}}}
";
    assert_eq!(messages(&diff(&old.to_string(), new)), [""; 0]);
    assert_eq!(
        messages(&diff(&old.to_string(), &new.replace("/v1", "/v2"))),
        ["moved the base path /v1 to /v2"]
    );
    assert_eq!(messages(&diff(new, &new.replace("/v1", "").replace("/pets:", "/v1/pets:"))), [""; 0]);
}

#[test]
fn an_old_document_refers_to_the_files_of_its_own_revision() {
    let sandbox = Sandbox::new();
    let main = |file: &str| {
        format!(
            "openapi: 3.0.3\npaths: {{/a: {{get: {{responses: {{200: {{content: {{a/json: {{schema: {{$ref: '../models/{file}'}}}}}}}}}}}}}}}}"
        )
    };
    sandbox.write("api/openapi.yaml", main("Course.json"));
    sandbox.write("models/Course.json", r#"{"properties": {"id": {}, "title": {}}}"#);
    sandbox.commit();
    fs::remove_file(sandbox.path("models/Course.json")).unwrap();
    sandbox.write("api/openapi.yaml", main("new%20course.yaml"));
    sandbox.write("models/new course.yaml", "properties: {id: {}}");
    let spellings: [&[&str]; 5] = [
        &["api", "diff", "HEAD:api/openapi.yaml", "api/openapi.yaml"],
        &["api", "diff", "HEAD:api/openapi.yaml"],
        &["-C", "api", "api", "diff", "main", "openapi.yaml"],
        &["api", "diff", "main", "."],
        &["api", "diff", "main"],
    ];
    for arguments in spellings {
        assert_eq!(messages(&sandbox.json(arguments)), ["removed Course.title"], "{arguments:?}");
    }
    sandbox.commit();
    assert_eq!(sandbox.run(&["api", "diff", "HEAD~1", "HEAD"]).status, 1);
    assert_eq!(sandbox.run(&["api", "diff", "HEAD", "HEAD~1"]).status, 0);
    assert!(!sandbox.home.join("workspaces").exists(), "a diff needs no memory");
}

#[test]
fn two_revisions_of_code_follow_the_same_rules() {
    let sandbox = Sandbox::with_copy_of("examples/campus");
    sandbox.commit();
    let course = "course-api/src/main/java/edu/campus/courses/Course.java";
    sandbox.write(course, sandbox.read(course).replace("String description", "int description"));
    let found = sandbox.json(&["api", "diff", "HEAD"]);
    assert_eq!(messages(&found), ["changed Course.description from a string to an integer"]);
    assert_eq!(
        (&found["changes"][0]["api"], &found["changes"][0]["path"]),
        (&json!("Course API"), &json!(course))
    );
}

#[test]
fn a_reference_that_cannot_be_followed_is_no_removal_and_no_pass() {
    let sandbox = provider();
    sandbox.write("../outside.yaml", "properties: {id: {}}");
    let compare = |reference| {
        sandbox.write("new.yaml", SPEC.replace("#/components/schemas/Course", reference));
        sandbox.json(&["api", "diff", "openapi.yaml", "new.yaml"])
    };
    let remote = compare("http://127.0.0.1:9/course.yaml");
    assert!(
        messages(&remote).is_empty() && remote["notes"][0].as_str().unwrap().ends_with("not fetched"),
        "{remote}"
    );
    for (reference, cause) in [("../outside.yaml", "cannot be read"), ("#/nowhere", "nothing has that name")]
    {
        let found = compare(reference);
        assert!(
            found["breaking"] == true && matches!(messages(&found)[..], [only] if only.ends_with(cause)),
            "{found}"
        );
    }
}

#[test]
fn what_is_no_document_is_refused_with_its_cause() {
    let sandbox = provider();
    let deep = format!("{{\"openapi\": \"3.0.0\", \"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let huge = "#".repeat(33 << 20);
    for (text, cause) in [
        ("", "empty"),
        ("a: b", "not an OpenAPI"),
        ("openapi: 3\npaths: [", "bad.yaml:2"),
        (&deep, "cannot be parsed"),
        (&huge, "32 MiB"),
    ] {
        sandbox.write("bad.yaml", text);
        assert_refused(&sandbox, &["api", "diff", "openapi.yaml", "bad.yaml"], cause);
    }
    assert_refused(&sandbox, &["api", "diff", "gone.yaml", "openapi.yaml"], "no such file");
    assert_refused(&sandbox, &["api", "diff", "v9:openapi.yaml"], "`v9` is not a commit");
}
