//! RestTemplate, RestClient and WebClient, and the builders of their URLs.

use api_flow::{Client, Framework, Package, Registry, Role, Value};
use api_source::languages::Dialect;

use crate::common::{functions, strings};

const SPRING: Package = Package(Dialect::Java, &["org.springframework"]);

static TEMPLATE: Client = Client {
    instance_response: &["put", "delete"],
    ..Client::new(
        &["exchange", "getForEntity", "postForEntity", "postForLocation"],
        &["getForObject", "postForObject", "patchForObject"],
    )
};
static FLUENT: Client = Client::new(&["retrieve", "exchange", "exchangeToMono", "exchangeToFlux"], &[]);

pub(crate) struct SpringClients;

impl Framework for SpringClients {
    fn register(&self, registry: &mut Registry) {
        registry.client(
            SPRING,
            &["RestTemplate", "RestOperations", "OAuth2RestTemplate", "RestTemplateBuilder", "RequestEntity"],
            &TEMPLATE,
        );
        registry.client(
            SPRING,
            &["WebClient", "RestClient", "WebClient.Builder", "RestClient.Builder"],
            &FLUENT,
        );
        registry.types(SPRING, &["ParameterizedTypeReference"], Role::Token);
        registry.function(
            SPRING,
            &[
                "fromUriString",
                "fromHttpUrl",
                "fromUri",
                "fromPath",
                "BodyInserters.fromPublisher",
                "BodyInserters.fromValue",
            ],
            functions::same,
        );
        registry.function(SPRING, &["UriComponentsBuilder.newInstance"], |_, _| Value::text(""));
        registry.method(SPRING, &["path", "pathSegment"], strings::add_path);
        registry.method(SPRING, &["host"], strings::set_host);
        registry.method(SPRING, &["queryParam", "queryParamIfPresent"], strings::add_parameter);
        registry.method(SPRING, &["queryParams", "query"], strings::add_query);
        registry.response_members(
            &["getBody", "bodyToMono", "bodyToFlux"],
            &["getHeaders", "getStatusCode", "onStatus", "toBodilessEntity"],
        );
    }
}
