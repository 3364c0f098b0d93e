use sha2::{Digest as _, Sha256};

/// A hash that is the same on every replica, and that no client can aim at another's.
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

    /// 128 bits, in hexadecimal.
    pub(crate) fn finish(&mut self) -> String {
        let bits =
            self.0.finalize_reset().iter().take(16).fold(0, |bits, byte| bits << 8 | u128::from(*byte));
        format!("{bits:032x}")
    }
}
