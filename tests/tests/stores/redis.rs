use std::net::TcpListener;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use redis::FromRedisValue;
use webmcp_axum::{RedisStore, Store};

use crate::promises::{self, write_many};
use crate::proxy::Proxy;
use crate::servers::{Server, redis_url};
use crate::{DAY, MOMENT, VALUE, eventually};

async fn connect(port: u16) -> RedisStore {
    RedisStore::connect(&redis_url(port)).await.unwrap()
}

fn ask<T: FromRedisValue>(server: &Server, command: &str) -> T {
    let mut connection = redis::Client::open(redis_url(server.port)).unwrap().get_connection().unwrap();
    redis::Cmd::new().arg(command.split(' ').collect::<Vec<_>>()).query(&mut connection).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn keeps_the_promises() {
    let server = Server::redis(&[]);
    promises::check(&connect(server.port).await, &connect(server.port).await).await;
}

#[tokio::test]
async fn expired_keys_are_deleted_and_the_others_outlive_their_handle() {
    let server = Server::redis(&[]);
    connect(server.port).await.put("kept", VALUE, DAY).await.unwrap();
    connect(server.port).await.put("expired", VALUE, MOMENT).await.unwrap();
    eventually("one key is left", async || ask::<u32>(&server, "DBSIZE") == 1).await;
    assert_eq!(connect(server.port).await.get("kept").await.unwrap(), Some(VALUE));
}

#[tokio::test]
async fn a_write_goes_through_after_the_server_has_closed_an_idle_connection() {
    let server = Server::redis(&["--timeout", "1"]);
    let store = connect(server.port).await;
    let is_closed = async || ask::<String>(&server, "CLIENT LIST").lines().count() == 1;
    eventually("the connection is closed", is_closed).await;
    assert!(store.insert("key", VALUE, DAY).await.unwrap());
}

#[tokio::test]
async fn writes_fail_while_the_server_is_down_and_go_through_once_it_is_back() {
    let mut server = Server::redis(&[]);
    let store = connect(server.port).await;
    server.stop();
    store.insert("key", VALUE, DAY).await.unwrap_err();
    RedisStore::connect(&redis_url(server.port)).await.unwrap_err();
    server.restart();
    write_many(&store, "key").await;
}

#[tokio::test]
async fn writes_follow_a_failover_on_one_new_connection() {
    let (old, new) = (Server::redis(&[]), Server::redis(&[]));
    let proxy = Proxy::start(old.port).await;
    let store = connect(proxy.port).await;
    ask::<()>(&old, &format!("REPLICAOF 127.0.0.1 {}", new.port));
    proxy.lead_to(new.port);
    write_many(&store, "key").await;
    assert!(ask::<bool>(&new, "EXISTS key-0"));
    assert_eq!(proxy.connections(), 2);
}

#[tokio::test]
async fn writes_leave_a_silent_connection_for_one_new_one() {
    let server = Server::redis(&[]);
    let proxy = Proxy::start(server.port).await;
    let store = connect(proxy.port).await;
    proxy.silence_open_connections();
    write_many(&store, "key").await;
    assert_eq!(proxy.connections(), 2);
}

#[tokio::test]
async fn operations_do_not_queue_for_a_server_that_never_answers() {
    let (server, mute) = (Server::redis(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    let proxy = Proxy::start(server.port).await;
    let store = connect(proxy.port).await;
    proxy.lead_to(mute.local_addr().unwrap().port());
    proxy.silence_open_connections();

    let start = Instant::now();
    assert!(join_all((0..100).map(|_| store.insert("key", VALUE, DAY))).await.iter().all(Result::is_err));
    assert!(start.elapsed() < Duration::from_millis(5500), "{:?}", start.elapsed());
    assert_eq!(proxy.connections(), 2);

    proxy.lead_to(server.port);
    assert!(store.insert("key", VALUE, DAY).await.unwrap());
}

#[tokio::test]
async fn a_server_that_refuses_every_write_is_not_flooded_with_connections() {
    let server = Server::redis(&["--maxmemory", "1"]);
    let proxy = Proxy::start(server.port).await;
    let store = connect(proxy.port).await;
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(500) {
        assert!(store.put("key", VALUE, DAY).await.unwrap_err().to_string().contains("maxmemory"));
    }
    assert!(proxy.connections() <= 8, "{} connections", proxy.connections());
}

#[tokio::test]
async fn a_server_that_may_evict_is_refused_unless_that_is_allowed() {
    let server = Server::redis(&["--maxmemory", "64mb", "--maxmemory-policy", "volatile-lru"]);
    let url = redis_url(server.port);
    let error = RedisStore::connect(&url).await.unwrap_err().to_string();
    for part in ["volatile-lru", "maxmemory-policy noeviction", "connect_allowing_eviction"] {
        assert!(error.contains(part), "{error}");
    }
    write_many(&RedisStore::connect_allowing_eviction(&url).await.unwrap(), "key").await;
}

#[tokio::test]
async fn a_server_that_cannot_evict_is_accepted_without_the_config_command() {
    for (limit, policy) in [("64mb", "noeviction"), ("0", "allkeys-lru")] {
        let options = ["--maxmemory", limit, "--maxmemory-policy", policy, "--rename-command", "CONFIG", ""];
        let server = Server::redis(&options);
        connect(server.port).await;
    }
}

#[tokio::test]
async fn a_server_that_hides_its_policy_is_refused_unless_eviction_is_allowed() {
    let server = Server::redis(&["--rename-command", "INFO", ""]);
    let url = redis_url(server.port);
    assert!(RedisStore::connect(&url).await.unwrap_err().to_string().contains("connect_allowing_eviction"));
    RedisStore::connect_allowing_eviction(&url).await.unwrap();
}
