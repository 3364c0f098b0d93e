use webmcp_axum::prelude::*;

#[derive(Fields)]
enum Untagged {
    Card { number: String },
    Cash,
}

#[derive(Fields)]
enum WithoutData {
    Card,
    Cash,
}

#[derive(Fields)]
#[serde(tag = "method", content = "details")]
enum Adjacent {
    Card { number: String },
}

#[derive(Fields)]
#[serde(tag = "method")]
#[webmcp(widget = "textarea")]
enum Shapes {
    Card(String, u8),
    #[serde(skip)]
    Cheque { bank: String },
    Cash,
}

#[derive(Fields)]
#[serde(tag = "method")]
enum Clashes {
    Card { reference: String },
    Transfer { reference: u32 },
    Other { method: String },
}

#[derive(Fields)]
#[serde(tag = "method")]
enum Unnamed {
    Card(String),
}

#[derive(Fields)]
#[serde(tag = "method")]
enum Empty {}

fn main() {}
