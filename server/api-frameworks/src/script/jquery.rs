//! jQuery.

use api_flow::{Client, Framework, Package, Registry};
use api_source::languages::Dialect;

use crate::common::functions;

const JQUERY: Package = Package(Dialect::Script, &["jquery"]);

static AJAX: Client = Client::new(&[], &["", "ajax", "get", "post", "getJSON"]);

pub(crate) struct JQuery;

impl Framework for JQuery {
    fn register(&self, registry: &mut Registry) {
        registry.global(JQUERY, &["$", "jQuery"]);
        registry.signs.extend(["$.ajax", "$.get", "$.post", "jQuery."]);
        registry.client(JQUERY, &["jquery.ajax", "jquery.get", "jquery.post", "jquery.getJSON"], &AJAX);
        registry.function(JQUERY, &["jquery.extend"], functions::assign);
    }
}
