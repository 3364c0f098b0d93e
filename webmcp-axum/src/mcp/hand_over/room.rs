//! Bounds what callers can put in the store by asking for links.
//!
//! A store cannot count its keys, so each replica lists the links that it has made. Nobody is refused: a flood
//! would then lock all guests out. A caller's oldest links make room instead, starting with finished ones.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::once::now;

/// By visitor. All guests are one caller.
#[derive(Clone, Default)]
pub(in crate::mcp) struct Links(Arc<Mutex<HashMap<Option<String>, Room>>>);

struct Room {
    /// Each link's name in the store and its size.
    first_to_go: VecDeque<(String, usize)>,
    bytes: usize,
    /// When the store forgets the last of them.
    ends: SystemTime,
}

impl Links {
    /// Gives the names of the links that have to go.
    pub(super) fn add(
        &self,
        visitor: Option<String>,
        link: (String, usize),
        ends: SystemTime,
        limit: usize,
    ) -> Vec<String> {
        let (mut rooms, now) = (self.rooms(), now());
        rooms.retain(|_, room| room.ends > now);
        let room = rooms.entry(visitor).or_insert(Room { first_to_go: VecDeque::new(), bytes: 0, ends });
        (room.bytes, room.ends) = (room.bytes + link.1, ends);
        let mut gone = Vec::new();
        while room.bytes > limit
            && let Some((name, bytes)) = room.first_to_go.pop_front()
        {
            room.bytes -= bytes;
            gone.push(name);
        }
        room.first_to_go.push_back(link);
        gone
    }

    /// Makes a link that has been submitted or declined the first to go.
    pub(super) fn finish(&self, visitor: &Option<String>, name: &str) {
        if let Some(Room { first_to_go: links, .. }) = self.rooms().get_mut(visitor)
            && let Some(link) =
                links.iter().rposition(|(own, _)| own == name).and_then(|index| links.remove(index))
        {
            links.push_front(link);
        }
    }

    fn rooms(&self) -> MutexGuard<'_, HashMap<Option<String>, Room>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
