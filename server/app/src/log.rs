//! What Precedent is doing, on standard error. An editor keeps that as the server's log.

use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

/// `PRECEDENT_LOG` is a level, or a list such as `info,api_flow=debug`. Without it nothing is written.
pub(crate) fn start() {
    let Ok(wanted) = std::env::var("PRECEDENT_LOG") else { return };
    match wanted.parse::<Targets>() {
        Ok(targets) => {
            let writer = tracing_subscriber::fmt().with_max_level(Level::TRACE).with_writer(std::io::stderr);
            writer.with_timer(tracing_subscriber::fmt::time::uptime()).finish().with(targets).init();
        }
        Err(cause) => eprintln!("warning: PRECEDENT_LOG is not used: {cause}"),
    }
}
