//! MobX. Its stores are plain objects, so its wrappers change nothing.

use api_flow::{Framework, Package, Registry};
use api_source::languages::Dialect;

use crate::common::functions;

const MOBX: Package = Package(Dialect::Script, &["mobx", "mobx-react", "mobx-react-lite"]);

pub(crate) struct MobX;

impl Framework for MobX {
    fn register(&self, registry: &mut Registry) {
        registry.function(
            MOBX,
            &[
                "observer",
                "observable",
                "mobx.action",
                "mobx.flow",
                "toJS",
                "makeObservable",
                "makeAutoObservable",
            ],
            functions::same,
        );
        registry.function(MOBX, &["runInAction", "useLocalObservable"], functions::invoke);
    }
}
