use serde::{Deserialize, Serialize};

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Done.
    Ok,
    /// Filled in and valid. The visitor has to confirm.
    AwaitingUser,
    /// Nothing was done, because of the errors listed.
    Invalid,
    /// The visitor declined, or the agent aborted before anything was sent.
    Cancelled,
    /// Refused, or a read that broke.
    Failed,
    /// A write may have happened. Check before repeating it.
    Unknown,
}

impl Status {
    /// The result's `isError`.
    pub fn is_error(self) -> bool {
        !matches!(self, Self::Ok | Self::AwaitingUser)
    }

    /// The status as results spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::AwaitingUser => "awaiting_user",
            Self::Invalid => "invalid",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }
}
