//! Whether a consumer tests for a status that an endpoint no longer answers with.

use api_model::{
    Name, NameSet,
    compare::{Aspect, Change, ChangeKind},
    http::{is_status_member, status_named},
    mentions::{Handling, Manner},
    surface::Level,
    usage::{Confidence, How, HttpCall},
};

use super::{
    Doubt, Inquiries,
    calls::{Caller, Nearness},
};

/// A test that so many calls go through is a client's own, and copes with what is usual.
const MANY_CALLS: usize = 4;

pub(super) fn are_failures(change: &Change) -> bool {
    matches!(change.kind, ChangeKind::Altered { aspect: Aspect::Status, .. })
        && !change.lost.is_empty()
        && change.lost.iter().all(|code| !code.starts_with('2'))
}

fn status_tested(handling: &Handling) -> Option<u16> {
    let Manner::Compares(value) = handling.manner else { return None };
    // A status of the application's own may be called `CREATED` too, but is no string on the wire of HTTP.
    status_named(&value)
        .filter(|_| is_status_member(&handling.field) && !value.starts_with(char::is_lowercase))
}

impl Inquiries<'_> {
    pub(crate) fn doubt_of_statuses(
        &self,
        provider: usize,
        lost: &[Name],
        endpoints: &NameSet,
    ) -> Option<Doubt> {
        let (lost, mut spots) =
            (Vec::from_iter(lost.iter().filter_map(|code| status_named(code))), Vec::new());
        for caller in self.callers(provider, endpoints) {
            let tests = caller
                .usage
                .mentions
                .handlings
                .iter()
                .filter(|it| self.is_calling(provider, &caller, it.file));
            let tests = Vec::from_iter(tests.filter_map(|test| Some((test, status_tested(test)?))));
            for &(test, code) in tests.iter().filter(|(_, code)| lost.contains(code)) {
                let judged = caller.calls.iter().filter_map(|&(call, endpoint, sure)| {
                    let confidence = self.confidence_of_test(&caller, call, test)?.max(sure);
                    self.harm_to(provider, &caller, (test, code), &tests, endpoint)
                        .map(|harm| confidence.max(harm))
                });
                let is_followed = caller
                    .usage
                    .calls
                    .iter()
                    .any(|call| test.read.is_some_and(|read| call.status_reads.contains(&read)));
                let unseen = (caller.is_obscure && !is_followed && !matches!(code, 200 | 401))
                    .then_some(Confidence::Possible);
                spots.extend(
                    judged
                        .min()
                        .or(unseen)
                        .map(|confidence| (caller.app, test.place, How::Expects, confidence)),
                );
            }
        }
        self.doubt_from(provider, &[], spots, |at| format!("the test at {at} may be of this reply"))
    }

    /// How sure it is that a test is of a call's status.
    fn confidence_of_test(
        &self,
        caller: &Caller<'_>,
        call: &HttpCall,
        test: &Handling,
    ) -> Option<Confidence> {
        let follows = |call: &HttpCall| test.read.is_some_and(|read| call.status_reads.contains(&read));
        if follows(call) {
            return Some(Confidence::Traced);
        }
        let nearness = self.nearness(caller, call, test.file, test.place);
        if nearness < Nearness::Reached || caller.usage.calls.iter().any(follows) {
            return None;
        }
        // Otherwise it belongs to the last call above it.
        let line = self.world.used_at(caller.app, test.place).line();
        let last_above = |call: &HttpCall| {
            self.lines_of(caller.app, call, test.place).into_iter().filter(|&at| at <= line).max()
        };
        match (last_above(call), caller.usage.calls.iter().filter_map(last_above).max()) {
            (Some(own), last) if Some(own) == last && nearness == Nearness::Beside => {
                Some(Confidence::Inferred)
            }
            (own, Some(last)) if own != Some(last) && line - last < 20 => None,
            _ => Some(Confidence::Possible),
        }
    }

    /// `None` if the same value is also compared with a status that the endpoint has gained.
    fn harm_to(
        &self,
        provider: usize,
        caller: &Caller<'_>,
        (test, code): (&Handling, u16),
        tests: &[(&Handling, u16)],
        endpoint: Name,
    ) -> Option<Confidence> {
        let (now, line) =
            (self.versions[provider][0], |it: &Handling| self.world.used_at(caller.app, it.place).line());
        let answers = |status: u16| {
            now.endpoints_at(endpoint).any(|it| it.statuses.iter().any(|&(held, _)| held == status))
        };
        let is_alternative = |&(other, status): &(&Handling, u16)| {
            other.file == test.file
                && line(other).abs_diff(line(test)) < 2
                && status != code
                && status / 100 == code / 100
                && answers(status)
        };
        let shared = caller
            .usage
            .calls
            .iter()
            .filter(|call| test.read.is_some_and(|read| call.status_reads.contains(&read)));
        let has_body =
            now.response(endpoint).is_some_and(|top: Level<'_>| !top.forms.is_empty() || top.has_unknown);
        let copes = shared.count() >= MANY_CALLS && code != 200 && (has_body || code >= 400);
        (!tests.iter().any(is_alternative)).then_some(if copes {
            Confidence::Possible
        } else {
            Confidence::Traced
        })
    }
}
