use std::any::Any;
use std::sync::Arc;

/// The application's values for one request, one of each type.
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct Provided(Vec<Arc<dyn Any + Send + Sync>>);

impl Provided {
    pub fn insert<V: Send + Sync + 'static>(&mut self, value: V) {
        self.0.retain(|earlier| !earlier.is::<V>());
        self.0.push(Arc::new(value));
    }

    pub(super) fn get<V: 'static>(&self) -> Option<&V> {
        self.0.iter().find_map(|value| value.downcast_ref())
    }
}
