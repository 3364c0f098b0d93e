//! Real servers on loopback, which stop when they are dropped. The benchmarks use them too.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

/// The user and group `nobody`.
const NOBODY: u32 = 65534;

/// A temporary folder, which is removed when it is dropped.
pub(crate) struct Folder(pub(crate) PathBuf);

impl Folder {
    pub(crate) fn new() -> Self {
        let path = env::temp_dir().join(format!("webmcp-store-{:x}", rand::random::<u64>()));
        fs::create_dir(&path).unwrap();
        Self(path)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

pub(crate) struct Server {
    pub(crate) port: u16,
    command: Command,
    process: Child,
    /// The signal that stops the server at once, together with its own children.
    signal: &'static str,
    folder: Folder,
}

pub(crate) fn redis_url(port: u16) -> String {
    format!("redis://127.0.0.1:{port}/")
}

pub(crate) fn postgres_url(port: u16) -> String {
    format!("postgres://postgres@127.0.0.1:{port}/postgres?sslmode=disable")
}

impl Server {
    pub(crate) fn redis(options: &[&str]) -> Self {
        let (folder, port) = (Folder::new(), free_port());
        let mut redis = Command::new("redis-server");
        redis.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]).args(options);
        Self::start(redis, port, "TERM", folder)
    }

    pub(crate) fn postgres() -> Self {
        let folder = Folder::new();
        // PostgreSQL refuses to run as root.
        let is_root = folder.0.metadata().unwrap().uid() == 0;
        if is_root {
            chown(&folder.0, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let command = |name| {
            let mut command = Command::new(postgres_program(name));
            command.current_dir(&folder.0).env("LC_ALL", "C").args(["-D", "data"]);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        let initdb = command("initdb").args(["--username=postgres", "--auth=trust", "--no-sync"]).output();
        let initdb = initdb.expect("PostgreSQL is installed (Debian: apt-get install postgresql)");
        assert!(initdb.status.success(), "{}", String::from_utf8_lossy(&initdb.stderr));

        let (mut postgres, port) = (command("postgres"), free_port());
        postgres.args(["-h", "127.0.0.1", "-p", &port.to_string(), "-k", ""]);
        Self::start(postgres, port, "INT", folder)
    }

    fn start(mut command: Command, port: u16, signal: &'static str, folder: Folder) -> Self {
        let process = spawn(&mut command, &folder.0);
        let mut server = Self { port, command, process, signal, folder };
        server.wait_until_ready();
        server
    }

    /// Stops the server, and starts it again on the same port with the same files.
    pub(crate) fn restart(&mut self) {
        self.stop();
        self.process = spawn(&mut self.command, &self.folder.0);
        self.wait_until_ready();
    }

    pub(crate) fn stop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            let kill = format!("kill -s {} {}", self.signal, self.process.id());
            _ = Command::new("sh").args(["-c", &kill]).status();
            _ = self.process.wait();
        }
    }

    fn wait_until_ready(&mut self) {
        let start = Instant::now();
        loop {
            let log = fs::read_to_string(self.folder.0.join("log")).unwrap();
            if log.to_lowercase().contains("ready to accept connections") {
                return;
            }
            let is_starting = self.process.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 30;
            assert!(is_starting, "{:?} did not start:\n{log}", self.command);
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

fn spawn(command: &mut Command, folder: &Path) -> Child {
    let log = File::create(folder.join("log")).unwrap();
    command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
    command.spawn().unwrap_or_else(|error| panic!("install {}: {error}", command.get_program().display()))
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Debian keeps PostgreSQL's programs outside `PATH`.
fn postgres_program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let programs = versions.map(|version| version.path().join("bin").join(name));
    programs.filter(|program| program.exists()).max().unwrap_or_else(|| name.into())
}
