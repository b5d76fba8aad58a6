//! Choosing SQLite's journal. Its write-ahead log needs shared memory, which a network drive cannot give.

use std::{
    env,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode};

use crate::{Error, Result, connection::BUSY_TIMEOUT};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Journal {
    WriteAhead,
    /// Safe wherever locks work, but a writer waits for readers.
    Rollback,
}

impl Journal {
    /// What `PRECEDENT_JOURNAL` says, else what suits the drive.
    pub fn for_file(path: &Path) -> Result<Self> {
        let setting = env::var("PRECEDENT_JOURNAL").unwrap_or_default();
        Self::choose(&setting, is_on_network_drive(path))
    }

    fn choose(setting: &str, is_remote: bool) -> Result<Self> {
        match setting.to_lowercase().as_str() {
            "" | "auto" if is_remote => Ok(Self::Rollback),
            "" | "auto" | "wal" => Ok(Self::WriteAhead),
            "rollback" => Ok(Self::Rollback),
            _ => Err(Error::Journal { setting: setting.to_owned() }),
        }
    }

    /// A change of mode does not wait for other processes by itself.
    pub(crate) fn apply(self, connection: &Connection) -> rusqlite::Result<()> {
        let mode = if self == Self::WriteAhead { "WAL" } else { "DELETE" };
        let deadline = Instant::now() + BUSY_TIMEOUT;
        loop {
            match connection.pragma_update(None, "journal_mode", mode) {
                Err(error) if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => {
                    return Err(error);
                }
                // The log stays for as long as another process has it open, which may be days.
                Err(_) if self == Self::Rollback => return Ok(()),
                Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_millis(5)),
                result => return result,
            }
        }
    }
}

/// The file need not exist yet.
pub fn is_on_network_drive(path: &Path) -> bool {
    path.ancestors().find_map(is_remote).unwrap_or(false)
}

#[cfg(target_os = "linux")]
fn is_remote(path: &Path) -> Option<bool> {
    rustix::fs::statfs(path).ok().map(|drive| is_remote_kind(drive.f_type as u32))
}

/// By the numbers in `linux/magic.h`. FUSE counts, since sshfs and cloud drives cannot be told from the rest.
#[cfg(target_os = "linux")]
fn is_remote_kind(magic: u32) -> bool {
    const KINDS: [(&str, u32); 12] = [
        ("nfs", 0x6969),
        ("smb", 0x517b),
        ("cifs", 0xff53_4d42),
        ("smb2", 0xfe53_4d42),
        ("openafs", 0x5346_414f),
        ("afs", 0x6b41_4653),
        ("coda", 0x7375_7245),
        ("ceph", 0x00c3_6400),
        ("9p", 0x0102_1997),
        ("fuse", 0x6573_5546),
        ("lustre", 0x0bd0_0bd0),
        ("gpfs", 0x4750_4653),
    ];
    KINDS.iter().any(|&(_, number)| number == magic)
}

#[cfg(target_os = "macos")]
fn is_remote(path: &Path) -> Option<bool> {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(path).ok().map(|drive| drive.f_flags & MNT_LOCAL == 0)
}

/// Windows resolves a mapped drive's letter to its server's name.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_remote(path: &Path) -> Option<bool> {
    path.canonicalize().ok().map(|real| real.to_string_lossy().starts_with(r"\\?\UNC\"))
}

#[cfg(test)]
mod tests {
    use super::Journal;

    #[test]
    fn a_network_drive_gets_no_log_unless_it_is_asked_for() {
        assert_eq!(Journal::choose("", false).unwrap(), Journal::WriteAhead);
        assert_eq!(Journal::choose("", true).unwrap(), Journal::Rollback);
        assert_eq!(Journal::choose("WAL", true).unwrap(), Journal::WriteAhead);
        assert_eq!(Journal::choose("rollback", false).unwrap(), Journal::Rollback);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn nfs_is_remote_and_ext4_is_not() {
        assert!(super::is_remote_kind(rustix::fs::NFS_SUPER_MAGIC as u32));
        assert!(!super::is_remote_kind(0xef53));
    }
}
