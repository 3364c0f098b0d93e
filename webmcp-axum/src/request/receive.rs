//! From a request to one value, a [`Received`]: load, read, check, and claim the right to run a write.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use webmcp_core::server::{
    BoundForm, Decoder, MAY_BE_DONE, Reader, ResolvedFields, Sent, Submission, translate,
};
use webmcp_core::{Errors, FieldError, Status};

use super::edit::{self, Reload};
use super::lookup::Lookups;
use super::{Buffered, Context, body, buffer, receipt};
use crate::call::Caller;
use crate::once::{Key, WriteRejection, maybe_done, submission_id};
use crate::outcome::Reason;
use crate::site::{AnyState, BoxedPreview};
use crate::{Call, Outcome};

/// Makes the tool's struct from checked fields. It counts only if there are no errors.
type Build<'a> = &'a mut (dyn FnMut(&mut Decoder<'_>) + Send);

/// What became of a call's input. Its values and errors are in the context's bound form, and nowhere else.
#[derive(Clone)]
pub(crate) enum Received {
    /// The handler may run.
    Valid { submission_id: Option<String> },
    /// The form has errors, or nobody has submitted it yet.
    Invalid,
    /// With the answer to the first such submission, or a warning in its place.
    Repeat(Buffered),
    /// It is turned away for something other than its values.
    Rejected(Buffered),
}

impl Received {
    async fn rejected(response: impl IntoResponse) -> Self {
        Self::Rejected(buffer(response).await)
    }
}

impl IntoResponse for Received {
    fn into_response(self) -> Response {
        match self {
            // The responder lists the form's errors.
            Self::Valid { .. } | Self::Invalid => Outcome::invalid(Errors::new()).into_response(),
            Self::Repeat(response) | Self::Rejected(response) => response.map(Into::into),
        }
    }
}

/// If the input is valid, `build` has made the tool's struct.
pub(crate) async fn receive(
    context: &Arc<Context>,
    call: Call,
    request: Request,
    state: &AnyState,
    build: Build<'_>,
) -> Received {
    let (mut parts, body) = request.into_parts();
    let received = Incoming { context, call, parts: &mut parts, state }.receive(body, build).await;
    context.received.get_or_init(|| received).clone()
}

/// A request that is being received.
struct Incoming<'a> {
    context: &'a Arc<Context>,
    call: Call,
    parts: &'a mut Parts,
    state: &'a AnyState,
}

impl<'a> Incoming<'a> {
    async fn receive(&mut self, body: Body, build: Build<'_>) -> Received {
        let Self { context, call, .. } = *self;
        let loaded = self.load().await;
        // Read the body even if the loader failed: this may be a retry of a delete.
        let declared = ResolvedFields::declared(call.tool);
        let reader = Reader::new(loaded.as_ref().unwrap_or(&declared), &context.site().settings.limits);
        let submission = match body::read(reader, call.caller, self.parts, body).await {
            Ok(submission) => submission,
            Err(unreadable) => return Received::rejected(loaded.err().unwrap_or(unreadable)).await,
        };

        let id = call.is_write().then(|| submission_id(self.parts, &submission)).flatten();
        let key = id.as_deref().and_then(|id| self.key(id, &submission));
        let key = key.as_ref();
        if call.is_write() {
            receipt::note_request(context, &self.parts.headers, submission.id());
        }
        // A form that names nobody was rendered for a guest, or written by a program.
        if submission.visitor().is_some_and(|visitor| Some(visitor) != context.visitor()) {
            return reject_as_stale(context, key).await;
        }
        if let Err(rejection) = loaded {
            return reject_unless_repeat(context, key, rejection).await;
        }
        if id.is_some() && key.is_none() {
            let text = "Not done. Without credentials, an Idempotency-Key or a form's _id needs at least 16 characters. Use a random one, such as a UUID.";
            return Received::rejected((StatusCode::BAD_REQUEST, Outcome::failed(text))).await;
        }

        match self.check(submission, build).await {
            Ok(form) => self.decide(form, key, key.and_then(Key::id_of_click).map(Into::into).or(id)).await,
            Err(rejection) => reject_unless_repeat(context, key, rejection).await,
        }
    }

    /// The tool's fields as its loader gives them, or else as they are declared.
    async fn load(&mut self) -> Result<ResolvedFields, Response> {
        let (context, tool) = (self.context, self.call.tool);
        let Some(loader) = context.site().loader(tool) else { return Ok(ResolvedFields::declared(tool)) };
        let fields = context.load(loader, self.parts, self.state).await?;
        let mistakes = fields.mistakes(true);
        mistakes.iter().for_each(|mistake| context.scope.mistake(tool, mistake));
        if mistakes.is_empty() { Ok(fields) } else { Err(StatusCode::INTERNAL_SERVER_ERROR.into_response()) }
    }

    /// `None` if the id is too short.
    fn key(&self, id: &str, submission: &Submission) -> Option<Key> {
        let key = Key::new(id, self.call, self.parts, submission, self.context.visitor())?;
        Some(match self.context.approvals() {
            Some(approvals) => approvals.key(key, self.parts, submission),
            None => key,
        })
    }

    /// Runs the lookups, the declared rules, and the application's checks and preview.
    async fn check(
        &mut self,
        mut submission: Submission,
        build: Build<'_>,
    ) -> Result<Arc<BoundForm>, Response> {
        let Self { context, call, state, .. } = *self;
        if let Some(mut lookups) = Lookups::of(context, call.tool, self.parts, state) {
            Box::pin(submission.look_up(&mut lookups)).await?;
        }
        submission.set_zone(context.scope.zone());
        edit::recall(&self.parts.headers, &mut submission);
        let mut form = Arc::new(submission.bind(call.dry_run, context.locale(), build));

        let checks = if form.is_pending() { &[] } else { context.site().checks(call.tool) };
        for check in checks {
            let errors = check.run(self.parts, state, form.clone()).await?;
            Arc::make_mut(&mut form).add_errors(errors);
        }
        // A check that could not read its field has checked nothing, so the handler must not run.
        if !checks.is_empty() && context.scope.has_mistakes() {
            return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
        }
        if form.is_edit() {
            Box::pin(edit::conceal(context, call, self.parts, state, Arc::make_mut(&mut form))).await;
        }
        if let Some(preview) = self.preview_for(&form) {
            Box::pin(self.add_preview(preview, &mut form)).await?;
        }
        Ok(form)
    }

    /// A live form shows a preview while other fields are still invalid. A confirmation is compared with it.
    fn preview_for(&self, form: &BoundForm) -> Option<&'a BoxedPreview> {
        let Self { context, call, .. } = *self;
        let is_wanted = match call.dry_run {
            true => !call.is_listing() && (call.is_background || !form.must_come_back()),
            false => call.is_mcp() && call.is_confirmed() && !form.must_come_back(),
        };
        is_wanted.then(|| context.site().preview(call.tool)).flatten()
    }

    async fn add_preview(
        &mut self,
        preview: &BoxedPreview,
        form: &mut Arc<BoundForm>,
    ) -> Result<(), Response> {
        if edit::may_see_record(self.context, self.call, self.parts, self.state, form).await {
            let lines = preview.run(self.parts, self.state, form.clone()).await?;
            Arc::make_mut(form).set_preview(lines);
        }
        Ok(())
    }

    /// Decides whether the handler may run, and binds the form if it may have to be shown.
    async fn decide(
        &self,
        form: Arc<BoundForm>,
        key: Option<&Key>,
        submission_id: Option<String>,
    ) -> Received {
        let Self { context, call, .. } = *self;
        if form.must_come_back() {
            // This may be a retry, which the first try has made invalid.
            if let Err(rejection) =
                check_for_earlier(context, key.filter(|_| form.sent() != Sent::Nothing)).await
            {
                return reject_write(context, Some(form), rejection).await;
            }
            context.scope.bind(form);
            return Received::Invalid;
        }
        if let Some(attempt) = &context.attempt {
            // Verify any confirmation or link, and then claim the submission id.
            if let Some(approvals) = context.approvals() {
                match approvals.rejection(context, self.parts, &form).await {
                    Ok(None) => {}
                    Ok(Some(unapproved)) => return reject_unless_repeat(context, key, unapproved).await,
                    Err(rejection) => return reject_write(context, Some(form), rejection).await,
                }
            }
            if let Err(rejection) = attempt.begin(key).await {
                return reject_write(context, Some(form), rejection).await;
            }
        }
        if call.is_write()
            && form.may_conflict()
            && let Some(loader) = context.site().loader(call.tool)
        {
            context.set_reload(Reload::new(loader, self.parts.clone(), self.state));
        }
        context.scope.bind(form);
        Received::Valid { submission_id }
    }
}

async fn check_for_earlier(context: &Context, key: Option<&Key>) -> Result<(), WriteRejection> {
    match &context.attempt {
        Some(attempt) => attempt.check_for_earlier(key).await,
        None => Ok(()),
    }
}

async fn reject_unless_repeat(context: &Context, key: Option<&Key>, response: Response) -> Received {
    match check_for_earlier(context, key).await {
        // The response may say that the client has to sign in again. It is corrected to `unknown` later.
        Ok(()) | Err(WriteRejection::OtherClient) => Received::rejected(response).await,
        Err(rejection) => reject_write(context, None, rejection).await,
    }
}

/// The earlier visitor's answer is not given to this one, even for a repeat.
async fn reject_as_stale(context: &Context, key: Option<&Key>) -> Received {
    let text =
        "Not done. Someone has signed in or out since this page was opened. Reload it, then try again.";
    let mut outcome = Outcome::failed(translate(context.locale(), text)).because(Reason::Stale);
    if check_for_earlier(context, key).await.is_err() {
        outcome = maybe_done(outcome, context.locale());
    }
    Received::rejected((StatusCode::CONFLICT, outcome)).await
}

/// Gives the first try's answer if there is one. Otherwise the form, if it may be sent again, comes back and says why.
async fn reject_write(
    context: &Context,
    form: Option<Arc<BoundForm>>,
    rejection: WriteRejection,
) -> Received {
    if let WriteRejection::Answered(response) = rejection {
        return Received::Repeat(response);
    }
    let (status, mut outcome) = rejection.explain(context.locale());
    if let Some(mut form) = form.filter(|_| rejection.returns_form()) {
        if rejection.is_warning() {
            Arc::make_mut(&mut form).reset_submission_id();
        }
        let code = if outcome.status == Status::Unknown { MAY_BE_DONE } else { "custom" };
        context.scope.bind(form);
        context.scope.add_errors(FieldError::new(code, outcome.text.clone()).into());
    }
    if context.call.is_some_and(|call| call.caller == Caller::Json) && outcome.status == Status::Unknown {
        let key = if rejection.is_warning() { "a new" } else { "the same" };
        outcome.text += &format!(" Use {key} Idempotency-Key for that.");
    }
    let wait = (status == StatusCode::SERVICE_UNAVAILABLE).then_some([(header::RETRY_AFTER, "5")]);
    let response = buffer((status, wait, outcome)).await;
    if rejection.is_warning() { Received::Repeat(response) } else { Received::Rejected(response) }
}
