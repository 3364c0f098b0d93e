//! The checks that every store must pass.

use std::time::Duration;

use axum::body::Bytes;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::task::JoinSet;
use tokio::time::sleep;
use webmcp_axum::Store;

use crate::{DAY, MOMENT, VALUE};

const OTHER: Bytes = Bytes::from_static(b"other");

/// Takes two handles on one store.
pub(crate) async fn check<S: Store + Clone>(a: &S, b: &S) {
    insert_keeps_a_value_and_put_replaces_it(a, b).await;
    values_come_back_unchanged(a, b).await;
    the_last_write_sets_the_time_to_live(a, b).await;
    one_of_many_inserts_wins(a, b).await;
    dropped_operations_disturb_no_others(a).await;
}

/// Inserts many new keys at once. Each must go through, and be stored.
pub(crate) async fn write_many(store: &impl Store, prefix: &str) {
    join_all((0..40).map(async |number| {
        let key = format!("{prefix}-{number}");
        assert!(store.insert(&key, VALUE, DAY).await.unwrap());
        assert_eq!(store.get(&key).await.unwrap(), Some(VALUE));
    }))
    .await;
}

async fn insert_keeps_a_value_and_put_replaces_it(a: &impl Store, b: &impl Store) {
    assert_eq!(a.get("key").await.unwrap(), None);
    assert!(a.insert("key", VALUE, DAY).await.unwrap());
    assert!(!b.insert("key", OTHER, DAY).await.unwrap());
    assert_eq!(b.get("key").await.unwrap(), Some(VALUE));
    assert_eq!(b.get("KEY").await.unwrap(), None);

    b.put("key", OTHER, DAY).await.unwrap();
    b.put("neighbour", VALUE, DAY).await.unwrap();
    assert_eq!(a.get("key").await.unwrap(), Some(OTHER));

    a.remove("key").await.unwrap();
    a.remove("key").await.unwrap();
    assert_eq!(b.get("key").await.unwrap(), None);
    assert_eq!(a.get("neighbour").await.unwrap(), Some(VALUE));
    assert!(b.insert("key", VALUE, DAY).await.unwrap());
}

async fn values_come_back_unchanged(a: &impl Store, b: &impl Store) {
    let large = std::iter::repeat_with(|| fastrand::u8(..)).take(1 << 20).collect();
    for value in [Bytes::new(), (0..=255).collect(), large] {
        let key = format!("webmcp:'%\\ {:053}", value.len());
        assert!(a.insert(&key, value.clone(), DAY).await.unwrap());
        assert!(!b.insert(&key, OTHER, DAY).await.unwrap());
        assert!(b.get(&key).await.unwrap().unwrap() == value, "inserted {} bytes", value.len());
        a.put("replaced", value.clone(), DAY).await.unwrap();
        assert!(b.get("replaced").await.unwrap().unwrap() == value, "put {} bytes", value.len());
    }
}

async fn the_last_write_sets_the_time_to_live(a: &impl Store, b: &impl Store) {
    let short = Duration::from_millis(900);
    for (key, first, second) in [("lengthened", short, DAY), ("shortened", DAY, short)] {
        assert!(a.insert(key, VALUE, first).await.unwrap());
        a.put(key, VALUE, second).await.unwrap();
    }
    assert!(a.insert("renewed", VALUE, short).await.unwrap());
    a.remove("renewed").await.unwrap();
    assert!(a.insert("renewed", VALUE, DAY).await.unwrap());
    assert!(a.insert("expired", VALUE, short).await.unwrap());
    assert!(!b.insert("expired", OTHER, DAY).await.unwrap());
    a.put("without-time", VALUE, Duration::ZERO).await.unwrap();

    sleep(short + Duration::from_millis(50)).await;
    for key in ["shortened", "expired", "without-time"] {
        assert_eq!(b.get(key).await.unwrap(), None, "{key}");
    }
    assert!(b.insert("expired", OTHER, DAY).await.unwrap());
    // These writes let the store remove what it takes to have expired.
    write_many(a, "later").await;
    for (key, value) in [("lengthened", VALUE), ("renewed", VALUE), ("expired", OTHER)] {
        assert_eq!(a.get(key).await.unwrap(), Some(value), "{key}");
    }
}

async fn one_of_many_inserts_wins<S: Store + Clone>(a: &S, b: &S) {
    for round in 0..20 {
        let key = format!("race-{round}");
        if round % 2 == 1 {
            a.put(&key, VALUE, MOMENT).await.unwrap();
            sleep(MOMENT * 5).await;
        }
        let racers = (0..16).zip([a, b].into_iter().cycle()).map(|(number, store)| {
            let (store, key, value) = (store.clone(), key.clone(), Bytes::from(vec![number]));
            async move { store.insert(&key, value.clone(), DAY).await.unwrap().then_some(value) }
        });
        let winners: Vec<_> = JoinSet::from_iter(racers).join_all().await.into_iter().flatten().collect();
        assert_eq!(winners, [a.get(&key).await.unwrap().unwrap()], "{key}");
    }
}

async fn dropped_operations_disturb_no_others(store: &impl Store) {
    for round in 0..20 {
        let key = format!("dropped-{round}");
        store.put(&key, OTHER, DAY).now_or_never();
        store.get("replaced").now_or_never();
        assert_eq!(store.get("neighbour").await.unwrap(), Some(VALUE));
        assert!(store.get(&key).await.unwrap().is_none_or(|value| value == OTHER));
    }
}
