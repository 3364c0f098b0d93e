//! Checks a manifest against a committed file.

use std::path::Path;
use std::{env, fs, io};

use super::Manifest;

impl Manifest {
    /// Checks, in a test, that agents are offered what the file at `path` records.
    ///
    /// With `WEBMCP_UPDATE=1` in the environment it writes the file instead. Under `cargo test`, a
    /// relative path starts at the package's folder.
    ///
    /// # Panics
    ///
    /// If the file is missing or unreadable, or if anything changed. The message lists the changes,
    /// breaking ones first.
    #[track_caller]
    pub fn assert_snapshot(&self, path: impl AsRef<Path>) {
        let path = path.as_ref();
        if env::var_os("WEBMCP_UPDATE").is_some_and(|value| value == "1") {
            if let Err(error) = self.write_snapshot(path) {
                panic!("cannot write the snapshot {}: {error}", path.display());
            }
        } else if let Err(message) = self.check_snapshot(path) {
            panic!("{message}");
        }
    }

    pub(super) fn write_snapshot(&self, path: &Path) -> io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::write(path, self.to_json())
    }

    pub(super) fn check_snapshot(&self, path: &Path) -> Result<(), String> {
        const UPDATE: &str = "run the test again with WEBMCP_UPDATE=1 and commit the file.";
        let file = path.display();
        let text = fs::read_to_string(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => format!("There is no snapshot at {file}.\nTo create it, {UPDATE}"),
            _ => format!("cannot read the snapshot {file}: {error}"),
        })?;
        let old =
            Self::from_json(&text).map_err(|error| format!("{file}: {error}\nTo replace it, {UPDATE}"))?;
        let changes = old.changes(self);
        if changes.is_empty() {
            return Ok(());
        }
        let mut message = format!("What agents are offered differs from {file}.\n");
        for group in changes.chunk_by(|a, b| a.is_breaking() == b.is_breaking()) {
            message +=
                if group[0].is_breaking() { "\nBreaking changes:\n" } else { "\nCompatible changes:\n" };
            message.extend(group.iter().map(|change| format!("  - {change}\n")));
        }
        Err(format!("{message}\nTo accept these changes, {UPDATE}"))
    }
}
