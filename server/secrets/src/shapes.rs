//! Secrets that their own form, or their place in an address or a command, gives away.

use std::{env, ops::Range, ops::RangeInclusive, sync::LazyLock};

use precedent_base::text::pattern;
use regex::Regex;

use crate::value::is_placeholder;

/// Where a pattern has a group, only the group is the secret.
const PATTERNS: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    // Issuers' prefixes.
    r"(?-u:\b)(?:sk-|gsk_|xai-|pplx-|r8_|hf_|AIza|GOCSPX-|gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-|glsa_|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|shp(?:at|ss|ca)_|sq0[a-z]{3}-|do[por]_v1_|dckr_pat_|pypi-AgE|ATATT|lin_api_|ntn_|sbp_|sntry[su]_|PMAK-|NRAK-|hv[sb]\.|ya29\.|AGE-SECRET-KEY-)[A-Za-z0-9_-]{20,}",
    r"(?-u:\b)(?:npm_|dapi|key-)[A-Za-z0-9]{32,}",
    r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"(?-u:\b)SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    r"[0-9]{8}:(AA[A-Za-z0-9_-]{30,})",
    r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]+)?",
    r"(?-u:\b)[0-9a-f]{32}-us[0-9]{1,2}",
    // Headers.
    r"(?i-u:bearer) ([A-Za-z0-9._~+/=-]{20,})",
    r#"Authorization["']?[:=,] ?["']?(?:Basic|Bearer|Token|token|ApiKey) ([A-Za-z0-9._~+/-]*[A-Z0-9][A-Za-z0-9._~+/=-]{5,})"#,
    // Addresses.
    r#"://[^/\s:@"]*:([^/\s"]+)@"#,
    r"://([A-Za-z0-9]{32,})@",
    r"[?&](?i-u:[a-z_-]*(?:token|key|secret|password|signature)|sig)=([A-Za-z0-9%._~+/-]{6,})",
    r"(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/webhookb2)/([A-Za-z0-9/@_-]{16,})",
    // Commands and calls that take a password by its position.
    r#"(?-u:\b)curl [^\n|]*?(?:-u|--user) ?["']?[^\s:"']+:([^\s"']+)"#,
    r#"(?-u:\b)(?:mysql|mariadb)[a-z]* (?:[^\n|]*? )?-p["']?([^\s"']+)"#,
    r#"(?-u:\b)(?:sshpass|docker login) (?:[^\n|]*? )?-p ?["']?([^\s"']+)"#,
    r"(?:IDENTIFIED BY|(?:WITH|ENCRYPTED|LOGIN) PASSWORD) '([^'\n]+)'",
    r#"getConnection\([^,\n]+, *"[^"\n]*", *"([^"\n]+)""#,
];

/// Placeholders such as "ollama" are no secrets, and a longer value is no key.
pub(crate) const KEY_LENGTHS: RangeInclusive<usize> = 12..=1024;

/// Also matches the keys in this process's environment, whatever they look like.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let keys = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().ends_with(b"_API_KEY"));
    let keys = keys.map(|(_, key)| key.to_string_lossy().trim().to_owned());
    let own = keys.filter(|key| KEY_LENGTHS.contains(&key.len())).map(|key| regex::escape(&key));
    let all: Vec<_> = own.chain(PATTERNS.iter().map(|&pattern| pattern.to_owned())).collect();
    pattern(&all.join("|"))
});

pub(crate) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let secrets = SHAPES.captures_iter(text).filter_map(|found| found.iter().flatten().last());
    secrets.filter(|secret| !is_placeholder(secret.as_str())).map(|secret| secret.range())
}
