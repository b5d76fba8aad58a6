//! Any language that has no grammar here.

use super::Rules;

pub(super) static RULES: Rules = Rules { name: "another language", has_accessors: true, ..Rules::PLAIN };
