//! Bounds what callers can put in the store by asking for links.
//!
//! A store cannot count its keys, so each replica lists the links that it has made. Nobody is refused: a flood
//! would then lock all guests out. A caller's oldest links make room instead, starting with finished ones.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::once::now;

/// By visitor. All guests are one caller, whose name is empty.
#[derive(Clone, Default)]
pub(in crate::mcp) struct LinkQuotas(Arc<Mutex<HashMap<String, Quota>>>);

#[derive(Default)]
struct Quota {
    first_to_go: VecDeque<Link>,
    bytes: usize,
}

pub(super) struct Link {
    pub(super) name: String,
    pub(super) bytes: usize,
    /// When the store forgets it.
    pub(super) ends: SystemTime,
}

impl LinkQuotas {
    /// Gives the names of the links that have to go.
    pub(super) fn add(&self, visitor: Option<&str>, link: Link, limit: usize) -> Vec<String> {
        let (mut quotas, now) = (self.quotas(), now());
        quotas.retain(|_, quota| quota.first_to_go.iter().rev().any(|link| link.ends > now));
        let Quota { first_to_go: links, bytes } =
            quotas.entry(visitor.unwrap_or_default().into()).or_default();
        if *bytes + link.bytes > limit {
            links.retain(|link| link.ends > now);
            *bytes = links.iter().map(|link| link.bytes).sum();
        }
        *bytes += link.bytes;
        let mut gone = Vec::new();
        while *bytes > limit
            && let Some(old) = links.pop_front()
        {
            *bytes -= old.bytes;
            gone.push(old.name);
        }
        links.push_back(link);
        gone
    }

    /// Makes a link that has ended the first to go. A visitor may have ended a guest's.
    pub(in crate::mcp) fn finish(&self, visitor: Option<&str>, name: &str) {
        let mut quotas = self.quotas();
        for caller in visitor.into_iter().chain([""]) {
            if let Some(Quota { first_to_go: links, .. }) = quotas.get_mut(caller)
                && let Some(link) =
                    links.iter().rposition(|link| link.name == name).and_then(|at| links.remove(at))
            {
                return links.push_front(link);
            }
        }
    }

    fn quotas(&self) -> MutexGuard<'_, HashMap<String, Quota>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
