//! Reactor, Mutiny and RxJava. A stream stands for what it emits.

use api_flow::{Framework, Package, Registry, Role};
use api_source::languages::Dialect;

use crate::common::{functions, methods};

const REACTIVE: Package =
    Package(Dialect::Java, &["reactor", "io.smallrye.mutiny", "io.reactivex", "rx", "org.reactivestreams"]);

pub(crate) struct Reactive;

impl Framework for Reactive {
    fn register(&self, registry: &mut Registry) {
        registry.types(REACTIVE, &["Mono", "Uni", "Single", "Maybe", "Observable"], Role::Wrapper);
        registry.types(REACTIVE, &["Flux", "Multi", "Flowable", "Publisher"], Role::List);
        registry.function(REACTIVE, &["Mono.just", "Mono.justOrEmpty"], functions::same);
        registry.function(REACTIVE, &["Mono.empty", "Mono.error"], functions::nothing);
        registry.function(REACTIVE, &["Flux.just", "Flux.fromIterable"], functions::list);
        registry.function(REACTIVE, &["Mono.zip"], functions::tuple);
        registry.function(REACTIVE, &["Mono.fromCallable", "Mono.defer"], functions::invoke);
        registry.method(REACTIVE, &["flatMapMany", "flatMapIterable", "concatMap"], methods::map);
        registry.method(
            REACTIVE,
            &["transform", "transformToUni", "chain", "subscribe", "then"],
            methods::then,
        );
        registry.method(REACTIVE, &["blockFirst", "single"], methods::element);
        registry.method(REACTIVE, &["collectList"], methods::collect);
        registry.method(REACTIVE, &["defaultIfEmpty", "switchIfEmpty", "onErrorReturn"], methods::fallback);
        registry.method(REACTIVE, &["item"], methods::wrap);
        registry.method(REACTIVE, &["block"], methods::same);
        registry.response_members(&[], &["onErrorResume", "doOnError"]);
    }
}
