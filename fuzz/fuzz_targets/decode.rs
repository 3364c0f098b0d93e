//! Reads any bytes as a form post and as JSON, then makes everything that a client would get back.

#![no_main]

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use jiff::civil::{Date, DateTime, Time};
use webmcp_axum::prelude::*;
use webmcp_axum::{Limits, Tool};
use webmcp_core::Theme;
use webmcp_core::server::{
    BoundForm, Declaration, ErrorJson, Framework, Loaded, ReadRejection, Reader, ResolvedFields, Scope, Sent,
    Submission, VisitData, to_html_safe_json,
};

/// One of every sort of field, all optional so that many inputs are valid.
#[webmcp_tool]
struct Everything {
    #[webmcp(length(min = 2, max = 40), pattern = r"[\p{L} ]+")]
    text: Option<String>,
    #[webmcp(widget = "textarea")]
    #[serde(default)]
    notes: String,
    #[webmcp(widget = "color")]
    color: Option<String>,
    #[webmcp(widget = "password")]
    secret: Option<String>,
    email: Option<Email>,
    phone: Option<Phone>,
    url: Option<WebUrl>,
    #[webmcp(range(min = -3, max = 99), step = 3)]
    small: Option<i8>,
    wide: Option<u128>,
    float: Option<f32>,
    #[webmcp(step = 0.05)]
    money: Option<rust_decimal::Decimal>,
    date: Option<Date>,
    #[webmcp(step = 900)]
    time: Option<Time>,
    when: Option<DateTime>,
    #[webmcp(range(min = "2020-01-01T00:00"), step = 60)]
    instant: Option<jiff::Timestamp>,
    #[webmcp(widget = "buttons")]
    button: Option<Size>,
    flag: bool,
    sizes: BTreeSet<Size>,
    #[webmcp(items(max = 3))]
    tags: Vec<String>,
    group: Option<Row>,
    #[webmcp(reorder, required_for = "small")]
    rows: Vec<Row>,
    file: Option<Upload>,
    #[webmcp(when = flag)]
    reason: Option<String>,
    #[webmcp(when(sizes = "small"), optional)]
    extra: Option<Row>,
    shape: Option<Shape>,
    shapes: Vec<Shape>,
    custom: Dynamic,
}

#[derive(Fields)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Shape {
    Dot,
    Circle {
        radius: u8,
        label: Option<String>,
    },
    Path {
        label: Option<String>,
        filled: bool,
        #[webmcp(when = filled)]
        points: Vec<i8>,
    },
    Named(Row),
}

const ZONE: &str = "Europe/Paris";

static FIELDS: LazyLock<ResolvedFields> = LazyLock::new(|| {
    let fields = [
        DynamicField::new::<u32>("seats").min(1).max(500),
        DynamicField::new::<rust_decimal::Decimal>("price").step("0.05"),
        DynamicField::new::<Date>("due").min("2027-01-01"),
        DynamicField::new::<String>("remark").label("<script>").multiline().max_length(9),
        DynamicField::new::<u8>("tier").choices([(1, "Gold"), (2, "Silver")]).radios(),
        DynamicField::new::<String>("sites").choices(["Leeds", "York"]).multiple(),
        DynamicField::new::<bool>("leased"),
    ];
    let setup = Setup::<Everything>::new().fields("custom", fields.map(|field| field.required(false)));
    setup.into()
});

fn reader(limits: &Limits) -> Reader<'_> {
    Reader::new(&FIELDS, limits)
}

#[derive(Fields)]
struct Row {
    name: String,
    #[webmcp(required_for = "small")]
    size: Option<Size>,
    #[webmcp(reorder)]
    counts: Vec<u16>,
}

#[derive(Choice, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    Small,
    ExtraLarge,
}

struct Root(Theme);

impl Framework for Root {
    fn theme(&self) -> &Theme {
        &self.0
    }

    fn has_loader(&self, _: &Declaration) -> bool {
        true
    }

    fn param(&self, _: &str) -> Option<&str> {
        None
    }

    fn action(&self, _: &Declaration, _: &[(String, String)]) -> Result<String, String> {
        Ok("/".into())
    }

    fn script(&self, _: &Declaration) -> String {
        String::new()
    }
}

fn decoded(mut submission: Submission, dry_run: bool) -> (Option<Everything>, BoundForm) {
    let mut value = None;
    submission.set_zone(Some(ZONE));
    let form = submission.bind(dry_run, None, &mut |fields| value = Everything::decode_fields(fields));
    (value.filter(|_| !form.must_come_back()), form)
}

fn check(read: Result<Submission, ReadRejection>, dry_run: bool) -> Option<Sent> {
    let submission = read.ok()?;
    let tool = Everything::declaration();
    let (value, form) = decoded(submission, dry_run);
    assert_ne!(value.is_some(), form.must_come_back(), "an input is valid, or its form comes back");

    let json = match value {
        Some(_) => to_html_safe_json(&form.filling()),
        None => to_html_safe_json(&form.errors().iter().map(ErrorJson::from).collect::<Vec<_>>()),
    };
    assert!(!json.contains(['<', '>']));
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    if let Some(arguments) = json.get("args") {
        let again = reader(&Limits::new()).json(arguments.to_string().as_bytes()).unwrap();
        let (value, form) = decoded(again, true);
        assert!(value.is_some(), "canonical arguments are valid: {arguments} {:?}", form.errors());
    }

    let scope = Scope::new(
        Arc::new(Root(Theme::new())),
        VisitData { zone: Some(ZONE.into()), ..VisitData::default() },
    );
    scope.set_loaded(tool, Loaded::Ready(FIELDS.clone()));
    let sent = form.sent();
    scope.bind(form);
    assert!(!tool.render(&scope).0.contains("<script"));
    Some(sent)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let limits = Limits::new();
    let json = reader(&limits).json(input);
    let is_malformed = json
        .as_ref()
        .is_err_and(|rejection| rejection.kind == webmcp_core::server::ReadRejectionKind::Malformed);
    match serde_json::from_slice::<serde_json::Value>(input) {
        Ok(peer) => assert!(!(peer.is_object() && is_malformed), "what serde_json reads is not malformed"),
        Err(_) if json.is_ok() && input.starts_with(b"{") => {
            serde_json::from_slice::<&serde_json::value::RawValue>(input.trim_ascii())
                .expect("only JSON is read");
        }
        Err(_) => {}
    }
    check(json, true);
    // An agent's call from a page is a form with `_args`, and has a dry run too.
    if check(reader(&limits).form(input), false) == Some(Sent::Arguments) {
        check(reader(&limits).form(input), true);
    }
});
