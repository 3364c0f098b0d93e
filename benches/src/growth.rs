//! How cost grows with ten times the fields, choices or routes. Linear is 10x and quadratic is 100x.

use std::hint::black_box;
use std::sync::Arc;

use axum::Router;
use webmcp_axum::Tool;
use webmcp_axum::prelude::*;

use crate::http::Work;
use crate::library::{self, Mounted};
use crate::timing::{compare, heading};

macro_rules! tool {
    ($name:ident: $($field:ident)*) => {
        /// Fill in many fields.
        #[webmcp_tool]
        struct $name {
            $(#[webmcp(length(min = 2, max = 80))] $field: String,)*
        }

        impl $name {
            const FIELDS: &[&str] = &[$(stringify!($field)),*];
        }
    };
}

tool!(Ten: a0 a1 a2 a3 a4 a5 a6 a7 a8 a9);
tool!(Hundred:
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9
    e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
    g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9
    i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 j0 j1 j2 j3 j4 j5 j6 j7 j8 j9
);

/// Pick from a long list.
#[webmcp_tool]
struct Pick {
    #[webmcp(choices)]
    items: Vec<String>,
}

pub fn run() {
    heading("Fields", "10", "100");
    for ((name, few), (_, many)) in
        fields::<Ten>(Ten::FIELDS).into_iter().zip(fields::<Hundred>(Hundred::FIELDS))
    {
        compare(name, few, many);
    }

    heading("Choices from a loader", "100", "1,000");
    for ((name, few), (_, many)) in choices(100).into_iter().zip(choices(1000)) {
        compare(name, few, many);
    }

    heading("Routes", "50", "500");
    compare("Build the router", || router(50), || router(500));
    let (mut few, mut many) = (router(50), router(500));
    for (name, work) in [("Page", Work::Page), ("Tool call", Work::Call)] {
        compare(name, || work.send(&mut few), || work.send(&mut many));
    }
}

type Case = (&'static str, Box<dyn Fn()>);

fn fields<T: Tool>(names: &[&str]) -> [Case; 4] {
    let pairs = |value| names.iter().map(|name| format!("{name}={value}")).collect::<Vec<_>>().join("&");
    let members: Vec<_> = names.iter().rev().map(|name| format!(r#""{name}":"some text""#)).collect();
    let (form, json) = (pairs("some+text"), format!("{{{}}}", members.join(",")));
    let tool = || Mounted::<T>::at("/");
    let invalid = Arc::new(tool().post(&pairs("x")).1);
    assert_eq!(invalid.errors().len(), names.len());
    [
        case("Blank form", tool(), Mounted::blank),
        case("Form with an error in each field", tool(), move |tool| tool.filled(invalid.clone())),
        case("Form post", tool(), move |tool| tool.post(&form).0.unwrap()),
        case("JSON, in reverse order", tool(), move |tool| tool.json(&json).unwrap()),
    ]
}

fn choices(count: usize) -> [Case; 4] {
    let values: Arc<[_]> = (0..count).map(|index| format!("item-{index:04}")).collect();
    let all = values.iter().map(|value| format!("items={value}")).collect::<Vec<_>>().join("&");
    let last = format!("items={}", values[count - 1]);
    let tool = || {
        let values = values.clone();
        Mounted::<Pick>::at("/")
            .loader(move || Setup::new().choices("items", values.iter().map(String::as_str)))
    };
    let (picked, mut ticked) = tool().post(&all);
    assert_eq!(picked.unwrap().items.len(), count);
    ticked.add_errors("Try again.".into());
    let ticked = Arc::new(ticked);
    [
        case("Blank form", tool(), Mounted::blank),
        case("Form with all of them ticked", tool(), move |tool| tool.filled(ticked.clone())),
        case("Form post with the last one", tool(), move |tool| tool.post(&last).0.unwrap()),
        case("Form post with all of them", tool(), move |tool| tool.post(&all).0.unwrap()),
    ]
}

fn case<T: Tool, R>(name: &'static str, tool: Mounted<T>, work: impl Fn(&Mounted<T>) -> R + 'static) -> Case {
    (name, Box::new(move || drop(black_box(work(&tool)))))
}

fn router(routes: usize) -> Router {
    library::with_routes(routes).with_state(())
}
