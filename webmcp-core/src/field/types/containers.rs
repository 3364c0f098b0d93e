//! `Option`, `Vec` and sets of fields.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, Hash};

use crate::field::{Class, Field, List, Slot, Spec, Value};

#[diagnostic::do_not_recommend]
impl<T: Field> Field for Option<T> {
    const CLASS: Class = T::CLASS.optional();

    fn describe() -> Spec {
        Spec { optional: true, ..T::describe() }
    }

    fn decode(slot: &mut Slot<'_>) -> Option<Self> {
        if slot.is_missing() { Some(None) } else { T::decode(slot).map(Some) }
    }

    fn encode(&self) -> Value {
        self.as_ref().map_or(Value::Blank, T::encode)
    }

    fn nothing() -> Option<Self> {
        Some(None)
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty, $from:path, unique: $unique:literal;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Field for $type {
            const CLASS: Class = T::CLASS.list();

            fn describe() -> Spec {
                Spec { list: Some(List { unique: $unique, ..List::default() }), ..T::describe() }
            }

            fn decode(slot: &mut Slot<'_>) -> Option<Self> {
                let mut items = Vec::new();
                let valid = slot.each_item(&mut |item| T::decode(item).map(|item| items.push(item)));
                let count = items.len();
                let list: Self = valid.then(|| $from(items))?;
                // Items that are spelt differently can still be equal.
                if list.len() < count {
                    slot.fail_repeated();
                    return None;
                }
                Some(list)
            }

            fn encode(&self) -> Value {
                Value::List(self.iter().map(T::encode).collect())
            }

            fn nothing() -> Option<Self> {
                Some(Self::default())
            }
        }
    )*};
}

lists! {
    [T: Field] Vec<T>, Vec::from, unique: false;
    [T: Field + Ord] BTreeSet<T>, BTreeSet::from_iter, unique: true;
    [T: Field + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>, HashSet::from_iter, unique: true;
}
