//! The record of a call that [`Settings::on_call`](crate::Settings::on_call) is given.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::call::Caller;
use crate::{Call, Outcome};

pub(crate) type OnCall = Arc<dyn Fn(CallRecord) -> BoxFuture<'static, ()> + Send + Sync>;

/// A call that ran or was refused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallRecord {
    /// The tool's name.
    pub tool: &'static str,
    /// The path of its route, which names the record that it is about.
    pub path: String,
    /// What was given to [`Visit::visitor`](crate::Visit::visitor), also if a later layer refused the call.
    pub visitor: Option<String>,
    /// How it came.
    pub channel: Channel,
    /// What an MCP client calls itself, if it has said. It can choose any name.
    pub client: Option<String>,
    /// Where an agent's call was confirmed, if it was.
    pub confirmed_in: Option<ConfirmedIn>,
    /// The checked values as a JSON object, without the human-only ones. `None` if it was refused before that.
    pub arguments: Option<String>,
    /// How it ended.
    pub outcome: Outcome,
    /// How long it took, with its layers.
    pub duration: Duration,
}

/// How a call came. Only `Mcp` cannot be forged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// A browser sent the form.
    Form,
    /// A program that reads JSON sent it.
    Json,
    /// An agent in the browser made the call.
    WebMcp,
    /// A remote client made the call, though a person may have finished it on its link.
    Mcp,
}

/// Where an agent's call was confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConfirmedIn {
    /// The visitor submitted the filled form, or accepted the dialog.
    Page,
    /// The client asked its user.
    Question,
    /// The person pressed Confirm in the chat.
    Card,
    /// The person submitted the form behind the link.
    Link,
    /// Nobody was asked, because the endpoint relies on the client's own approval.
    Client,
}

impl Channel {
    pub(crate) fn of(call: Call) -> Self {
        match call.caller {
            Caller::Runtime(_) if call.is_by_hand => Self::Form,
            Caller::Browser | Caller::Turbo | Caller::Htmx(_) => Self::Form,
            Caller::Json => Self::Json,
            Caller::Runtime(_) => Self::WebMcp,
            Caller::Mcp => Self::Mcp,
        }
    }

    /// `form`, `json`, `webmcp` or `mcp`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Form => "form",
            Self::Json => "json",
            Self::WebMcp => "webmcp",
            Self::Mcp => "mcp",
        }
    }
}

impl CallRecord {
    pub(crate) fn new(tool: &'static str, path: String, channel: Channel) -> Self {
        Self {
            tool,
            path,
            channel,
            visitor: None,
            client: None,
            confirmed_in: None,
            arguments: None,
            outcome: Outcome::unknown("The request broke off."),
            duration: Duration::ZERO,
        }
    }

    pub(crate) fn of(call: Call, path: String) -> Self {
        let confirmed_in = call.is_confirmed().then_some(ConfirmedIn::Page);
        Self { confirmed_in, ..Self::new(call.tool(), path, Channel::of(call)) }
    }
}

/// A record while its request is under way. The layers, the responder and the endpoint each add what they know.
pub(crate) struct Audit {
    on_call: OnCall,
    started: Instant,
    record: Mutex<Option<CallRecord>>,
}

impl Audit {
    pub(crate) fn new(on_call: &OnCall, record: CallRecord) -> Self {
        Self { on_call: on_call.clone(), started: Instant::now(), record: Mutex::new(Some(record)) }
    }

    pub(crate) fn note(&self, change: impl FnOnce(&mut CallRecord)) {
        self.record().as_mut().map(change);
    }

    /// For a request that turns out to be no call of its own.
    pub(crate) fn discard(&self) {
        self.record().take();
    }

    /// Gives the record to the application, unless that has been done.
    pub(crate) fn deliver(&self) -> impl Future<Output = ()> + use<> {
        let record =
            self.record().take().map(|record| CallRecord { duration: self.started.elapsed(), ..record });
        let on_call = self.on_call.clone();
        async move {
            let Some(record) = record else { return };
            // The call has ended, and its caller must still be told how.
            if AssertUnwindSafe(async { on_call(record).await }).catch_unwind().await.is_err() {
                tracing::error!("the function of `Settings::on_call` panicked");
            }
        }
    }

    fn record(&self) -> MutexGuard<'_, Option<CallRecord>> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A handler that panics may have done its work.
impl Drop for Audit {
    fn drop(&mut self) {
        let is_unfinished = self.record().is_some();
        if is_unfinished && let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(self.deliver());
        }
    }
}
