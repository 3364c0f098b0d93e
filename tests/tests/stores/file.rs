use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use futures_util::FutureExt;
use webmcp_axum::{FileStore, Store};

use crate::servers::Folder;
use crate::{DAY, MOMENT, VALUE, promises};

/// Runs the current test again in another process, after a shell command. There, `STORE` is set.
fn in_another_process(setup: &str, path: &Path) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh"]).arg(env::current_exe().unwrap());
    shell.args(["--exact", std::thread::current().name().unwrap()]).env("STORE", path).output().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn keeps_the_promises() {
    let folder = Folder::new();
    let store = FileStore::open(folder.0.join("store")).unwrap();
    promises::check(&store, &store.clone()).await;
}

#[tokio::test]
async fn values_and_their_expiry_outlive_reopening() {
    let folder = Folder::new();
    let path = folder.0.join("store");
    let store = FileStore::open(&path).unwrap();
    for key in ["kept", "removed"] {
        store.put(key, VALUE, DAY).await.unwrap();
    }
    store.remove("removed").await.unwrap();
    store.put("expired", VALUE, MOMENT).await.unwrap();
    store.get("still queued").now_or_never();
    drop(store);

    let store = FileStore::open(&path).unwrap();
    tokio::time::sleep(MOMENT).await;
    assert_eq!(store.get("kept").await.unwrap(), Some(VALUE));
    assert_eq!(store.get("removed").await.unwrap(), None);
    assert_eq!(store.get("expired").await.unwrap(), None);
}

#[tokio::test]
async fn an_insert_that_has_returned_outlives_sigkill() {
    if let Ok(path) = env::var("STORE") {
        let store = FileStore::open(path).unwrap();
        assert!(store.insert("key", VALUE, DAY).await.unwrap());
        Command::new("sh").args(["-c", "kill -s KILL $PPID"]).status().unwrap();
        return std::future::pending().await;
    }
    let folder = Folder::new();
    let path = folder.0.join("store");
    assert_eq!(in_another_process("true", &path).status.code(), None);
    assert_eq!(FileStore::open(path).unwrap().get("key").await.unwrap(), Some(VALUE));
}

#[tokio::test]
async fn works_again_after_the_disk_has_refused_a_value() {
    if let Ok(path) = env::var("STORE") {
        let store = FileStore::open(path).unwrap();
        store.put("before", VALUE, DAY).await.unwrap();
        store.put("large", vec![0; 20 << 20].into(), DAY).await.unwrap_err();
        return store.put("after", VALUE, DAY).await.unwrap();
    }
    let folder = Folder::new();
    let path = folder.0.join("store");
    let output = in_another_process("trap '' XFSZ; ulimit -f 16384", &path);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let store = FileStore::open(path).unwrap();
    for (key, value) in [("before", Some(VALUE)), ("large", None), ("after", Some(VALUE))] {
        assert_eq!(store.get(key).await.unwrap(), value, "{key}");
    }
}

#[test]
fn a_second_process_is_told_why_it_cannot_open_the_file() {
    if let Ok(path) = env::var("STORE") {
        FileStore::open(path).unwrap();
        return;
    }
    let folder = Folder::new();
    let path = folder.0.join("store");
    let _first = FileStore::open(&path).unwrap();
    let output = String::from_utf8(in_another_process("true", &path).stdout).unwrap();
    for part in [path.to_str().unwrap(), "another process", "Stop that process", "PostgresStore"] {
        assert!(output.contains(part), "{output}");
    }
}

#[test]
fn only_the_owner_may_read_the_file() {
    let folder = Folder::new();
    let path = folder.0.join("store");
    FileStore::open(&path).unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn another_kind_of_file_is_refused_and_left_alone() {
    let folder = Folder::new();
    let (path, text) = (folder.0.join("notes"), "These are notes.\n".repeat(1000));
    fs::write(&path, &text).unwrap();
    assert!(FileStore::open(&path).unwrap_err().to_string().contains("notes"));
    assert!(fs::read_to_string(path).unwrap() == text);
}

#[tokio::test]
async fn expired_values_do_not_make_the_file_grow() {
    let folder = Folder::new();
    let path = folder.0.join("store");
    let store = FileStore::open(&path).unwrap();
    for number in 0..200 {
        store.put(&format!("key-{number}"), vec![1; 100_000].into(), MOMENT).await.unwrap();
    }
    let size = path.metadata().unwrap().len();
    assert!(size < 8_000_000, "20 MB of expired values left {size} bytes");
}
