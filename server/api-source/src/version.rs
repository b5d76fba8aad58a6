//! The version of a dependency, as exactly as behaviour depends on it.

/// Major and minor. A part that a requirement leaves open is `u32::MAX`, so the version counts as the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32, pub u32);

impl Version {
    /// The newest that a requirement allows, since that is what gets installed. `None` if it has no upper bound.
    pub fn newest(requirement: &str) -> Option<Self> {
        let alternatives = requirement.split("||").map(|all| all.split(',').filter_map(Self::bound).min());
        alternatives.collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    fn bound(clause: &str) -> Option<Self> {
        let (operator, number) = clause.split_at(clause.find(|c: char| c.is_ascii_digit())?);
        let digits = |part: &str| part.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
        let parts = Vec::from_iter(number.split('.').map_while(digits));
        let (major, minor, patch) = (*parts.first()?, parts.get(1).copied(), parts.get(2).copied());
        let any_minor = Self(major, u32::MAX);
        match (operator.trim(), minor.unwrap_or(0), patch.unwrap_or(0)) {
            ("<", 0, 0) => Some(Self(major.checked_sub(1)?, u32::MAX)),
            ("<", minor, 0) => Some(Self(major, minor - 1)),
            ("^", ..) if major > 0 => Some(any_minor),
            ("~=", ..) if patch.is_none() => Some(any_minor),
            ("" | "=" | "==" | "===" | "<" | "<=" | "^" | "~" | "~=", ..) => {
                Some(minor.map_or(any_minor, |minor| Self(major, minor)))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn a_requirement_means_the_newest_version_that_it_allows() {
        const ANY: u32 = u32::MAX;
        for (requirement, expected) in [
            ("2.7.18.RELEASE", Some(Version(2, 7))),
            ("4.0.0-M1", Some(Version(4, 0))),
            ("==1.10.*", Some(Version(1, 10))),
            (">=1.8, <2", Some(Version(1, ANY))),
            ("<0.100.0", Some(Version(0, 99))),
            ("^1.10", Some(Version(1, ANY))),
            ("^0.95.1", Some(Version(0, 95))),
            ("~=1.10", Some(Version(1, ANY))),
            ("~=1.10.2", Some(Version(1, 10))),
            ("^1.10 || ^2", Some(Version(2, ANY))),
            (">=1.8,!=1.9", None),
            ("*", None),
        ] {
            assert_eq!(Version::newest(requirement), expected, "{requirement}");
        }
    }
}
