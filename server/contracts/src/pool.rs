//! The threads on which files are lowered and applications are analysed.

use std::sync::LazyLock;

/// The stack that a thread needs to use [`crate::Contracts`]: lowering and evaluating recurse, within limits that a default one does not hold.
pub const STACK_BYTES: usize = 64 << 20;

static POOL: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Does `here` on this thread while the pool works, for what cannot leave it, such as a memory.
pub(crate) fn beside_pool<A: Send, B>(work: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let pooled = scope.spawn(|| in_pool(work));
        let own = here();
        (pooled.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), own)
    })
}
