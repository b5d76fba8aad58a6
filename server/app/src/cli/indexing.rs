//! Showing how far a scan has come, once it has taken long enough to wonder.

use std::{
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use precedent_workspace::Workspace;

use super::output::show_progress;

const QUIET: Duration = Duration::from_secs(2);
const REFRESH: Duration = Duration::from_millis(200);

pub(super) fn scan(workspace: &mut Workspace) -> anyhow::Result<()> {
    let scan = workspace.start_scan();
    let scanned = watched(QUIET, &show_progress, |progress| scan.run(progress));
    workspace.finish_scan(scanned)
}

/// `work` tells how many files it has read, and of how many. `show` ends with an empty line, if it had any.
fn watched<T>(
    quiet: Duration,
    show: &(dyn Fn(&str) + Sync),
    work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T,
) -> T {
    let (started, read, total) = (Instant::now(), &AtomicUsize::new(0), &AtomicUsize::new(0));
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !is_running_after(quiet) {
                return;
            }
            loop {
                let (read, total) = (read.load(Relaxed), total.load(Relaxed));
                show(&if read < total {
                    format!("Indexing: {read} of {total} files")
                } else {
                    format!("Indexing: following the calls, {} s", started.elapsed().as_secs())
                });
                if !is_running_after(REFRESH) {
                    return show("");
                }
            }
        });
        work(&|done, all| {
            read.fetch_max(done, Relaxed);
            total.store(all, Relaxed);
        })
    })
}

#[cfg(test)]
mod tests {
    use super::{Duration, mpsc, watched};

    #[test]
    fn a_short_scan_shows_nothing() {
        watched(Duration::from_secs(600), &|line| panic!("{line}"), |progress| progress(1, 2));
    }

    #[test]
    fn a_long_scan_shows_its_files_and_then_clears_the_line() {
        let (shown, lines) = mpsc::channel();
        watched(Duration::ZERO, &|line| shown.send(line.to_owned()).unwrap(), |progress| {
            progress(3, 40);
            assert!(lines.iter().take(50).any(|line| line == "Indexing: 3 of 40 files"));
        });
        assert_eq!(lines.try_iter().last().as_deref(), Some(""));
    }
}
