use sha2::{Digest as _, Sha256};

/// A hash that is the same on every replica, and that no client can aim at another's.
#[derive(Clone)]
pub(crate) struct Digest(Sha256);

impl Digest {
    /// Digests for different purposes never match.
    pub(crate) fn new(purpose: &str) -> Self {
        let mut digest = Self(Sha256::new());
        digest.add(purpose);
        digest
    }

    /// The length goes in too, so that `ab`, `c` differs from `a`, `bc`.
    pub(crate) fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    /// Of some credentials, or `""` for none.
    pub(crate) fn of_secrets(secrets: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
        let mut secrets = secrets.into_iter().peekable();
        if secrets.peek().is_none() {
            return String::new();
        }
        secrets.fold(&mut Self::new("credentials"), Self::add).finish()
    }

    /// 128 bits, in hexadecimal.
    pub(crate) fn finish(&mut self) -> String {
        let hash = self.0.finalize_reset();
        format!("{:032x}", u128::from_be_bytes(std::array::from_fn(|index| hash[index])))
    }
}
