use serde_json::{Value, json};

use super::*;

const SITE: &str = r#"{"format":1,
  "pages":[{"route":"/menu","tools":["search"]},{"route":"/","tools":["search","book"]}],
  "tools":[
    {"name":"search","description":"Find dishes.","route":"/menu","method":"GET",
     "annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"},
     "examples":[{"prompt":"Any \"soup\"?","arguments":{"query":"soup","max":12.50}}]},
    {"name":"book","description":"Book */ a\ntable.","route":"/book","method":"POST","confirm":true,"script":true,
     "inputSchema":{"type":"object","required":["guests"],"properties":{
       "guests":{"type":"integer","title":"Guests","minimum":1,"maximum":12},
       "date":{"type":"string","formatMinimum":"2027-01-01"},
       "id":{"type":"string","formatMaximum":"9007199254740993"},
       "tip":{"type":"number","multipleOf":0.5,"default":0},
       "terms":{"type":"boolean"},
       "extras":{"type":"array","maxItems":2,"items":{"type":"string","enum":["cake","flowers"]}},
       "rows":{"type":"array","items":{"type":"object","properties":{
         "name":{"type":"string","maxLength":80,"pattern":"^a+$"}}}}}},
     "outputSchema":{"type":"object","properties":{"data":{"type":"object","required":["table-id"],"properties":{
       "table-id":{"type":"string","enum":["a","b"]},
       "counts":{"type":"object","additionalProperties":{"type":"integer"}},
       "note":{"anyOf":[{"type":"string"},{"type":"null"}]}}}}}}]}"#;

fn site() -> Manifest {
    Manifest::from_json(SITE).unwrap()
}

#[track_caller]
fn edited(old: &str, new: &str) -> Manifest {
    assert_eq!(SITE.matches(old).count(), 1, "{old}");
    Manifest::from_json(&SITE.replace(old, new)).unwrap()
}

/// The edit gives one change. `breaking` is the verdict on it and on undoing it.
#[track_caller]
fn gives(old: &str, new: &str, text: &str, breaking: (bool, bool)) {
    let (forth, back) = (site().changes(&edited(old, new)), edited(old, new).changes(&site()));
    assert_eq!(forth.iter().map(Change::to_string).collect::<Vec<_>>(), [text]);
    assert_eq!((forth[0].is_breaking(), back.iter().any(Change::is_breaking)), breaking, "{back:?}");
}

const BREAKS: (bool, bool) = (true, false);
const UNDOING_BREAKS: (bool, bool) = (false, true);
const BOTH_BREAK: (bool, bool) = (true, true);
const HARMLESS: (bool, bool) = (false, false);

#[test]
fn json_is_sorted_but_keeps_fields_and_digits() {
    let json = site().to_json();
    let in_order =
        [r#""route": "/","#, r#""route": "/menu""#, r#""name": "book""#, "Guests", "date", "12.50"];
    assert!(in_order.map(|text| json.find(text).expect(text)).is_sorted());
    assert!(json.starts_with("{\n  \"format\": 1,\n") && json.ends_with("}\n"));
    assert_eq!(Manifest::from_json(&json.replace('\n', "\r\n")).unwrap().to_json(), json);
    assert_eq!(site().changes(&edited(r#"["search","book"]"#, r#"["book","search"]"#)), []);
}

#[test]
fn unreadable_text_names_its_fault() {
    for (json, fault) in [
        (r#"{"format":2,"tools":7}"#, "it has format 2, and this version reads format 1"),
        ("[]", "no `format`"),
        ("<<<<<<< HEAD", "not JSON"),
        (&"[".repeat(100_000), "not JSON"),
        (r#"{"format":1,"pages":{}}"#, "`pages` is not a list"),
        (r#"{"format":1,"tools":[{}]}"#, "unnamed"),
        (r#"{"format":1,"tools":[{"name":"a"},{"name":"a"}]}"#, "`a` twice"),
    ] {
        let message = Manifest::from_json(json).unwrap_err().to_string();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn changes_to_tools() {
    gives(r#""readOnlyHint":true"#, "", "search: was read-only and now writes", BREAKS);
    gives(r#""confirm":true,"#, "", "book: now runs without confirmation", BOTH_BREAK);
    gives(
        r#""script""#,
        r#""phrase":"yes","script""#,
        r#"book: the confirmation phrase is now "yes""#,
        BOTH_BREAK,
    );
    gives("Find dishes.", "Find food.", "search: the description changed", HARMLESS);
    gives("/book", "/new", r#"book: the route changed from "/book" to "/new""#, HARMLESS);
    gives(r#"["search","book"]"#, r#"["search"]"#, "book: is no longer on the page /", BREAKS);
    gives(r#""pages":["#, r#""pages":[{"route":"/faq"},"#, "/faq: the page was added", HARMLESS);
}

#[test]
fn a_renamed_tool_is_removed_and_added() {
    let renamed = Manifest::from_json(&SITE.replace(r#""book""#, r#""reserve""#)).unwrap();
    let changes: Vec<_> = site().changes(&renamed).iter().map(Change::to_string).collect();
    assert_eq!(
        changes,
        ["book: the tool was removed", "reserve: the tool was added", "reserve: is now on the page /"]
    );
}

#[test]
fn changes_to_fields() {
    let field = |old, new, text: &str, breaking| gives(old, new, &format!("book, field {text}"), breaking);
    field(r#""terms":{"type":"boolean"},"#, "", "`terms`: was removed", BREAKS);
    field(r#"["guests"]"#, r#"["guests","date"]"#, "`date`: is now required", BREAKS);
    let required = r#"["guests","age"],"properties":{"age":{},"#;
    field(r#"["guests"],"properties":{"#, required, "`age`: was added and is required", BOTH_BREAK);
    field("boolean", "string", r#"`terms`: the type changed from "boolean" to "string""#, BOTH_BREAK);
    field(r#""boolean""#, r#""boolean","enum":[true]"#, "`terms`: must now be ticked", BREAKS);
    field(r#""maximum":12"#, r#""maximum":8"#, "`guests`: the maximum changed from 12 to 8", BREAKS);
    field(r#""minimum":1,"#, "", "`guests`: the minimum of 1 was removed", UNDOING_BREAKS);
    field(r#""minimum":1"#, r#""minimum":1.0"#, "`guests`: the minimum changed from 1 to 1.0", HARMLESS);
    field("01-01", "02-01", r#"`date`: the minimum changed from "2027-01-01" to "2027-02-01""#, BREAKS);
    field("9007199254740993", "99", r#"`id`: the maximum changed from "9007199254740993" to "99""#, BREAKS);
    field("0.5", "0.1", "`tip`: the step changed from 0.5 to 0.1", UNDOING_BREAKS);
    field("0.5", "0.2", "`tip`: the step changed from 0.5 to 0.2", BOTH_BREAK);
    field(r#""default":0"#, r#""default":1"#, "`tip`: the default changed from 0 to 1", BOTH_BREAK);
    field("Guests", "People", r#"`guests`: the label changed from "Guests" to "People""#, HARMLESS);
    field(":2,", ":1,", "`extras`: the maximum number of items changed from 2 to 1", BREAKS);
    field(r#""cake","#, "", r#"`extras[]`: the choice "cake" was removed"#, BREAKS);
    field(
        r#""cake","flowers""#,
        r#""flowers","cake""#,
        "`extras[]`: the order of the choices changed",
        HARMLESS,
    );
    field(":80", ":9", "`rows[].name`: the maximum length changed from 80 to 9", BREAKS);
    field("a+", "b+", r#"`rows[].name`: the pattern changed from "^a+$" to "^b+$""#, BOTH_BREAK);
}

#[test]
fn output_breaks_by_allowing_more() {
    let output = |old, new, text: &str, breaking| gives(old, new, &format!("book, output {text}"), breaking);
    output(r#""note":"#, r#""fee":{},"note":"#, "`data.fee`: was added and is optional", UNDOING_BREAKS);
    output(r#"["table-id"]"#, "[]", "`data.table-id`: is now optional", BREAKS);
    output(r#""b"]"#, r#""b","c"]"#, r#"`data.table-id`: the choice "c" was added"#, BREAKS);
    output(
        r#""integer"}"#,
        r#""integer","minimum":0}"#,
        "`data.counts.*`: the minimum is now 0",
        UNDOING_BREAKS,
    );
    let (nullable, text) = (r#"{"anyOf":[{"type":"string"},{"type":"null"}]}"#, r#"{"type":"string"}"#);
    output(nullable, text, "`data.note`: an alternative of type null was removed", UNDOING_BREAKS);
    output(
        text,
        r#"{"type":"string","maxLength":9}"#,
        "`data.note`: the maximum length is now 9",
        UNDOING_BREAKS,
    );
}

#[test]
fn a_difference_in_order_alone_is_reported() {
    let (id, tip) = (r#""id":{"type":"string","formatMaximum":"9007199254740993"},"#, r#""terms":"#);
    let moved = Manifest::from_json(&SITE.replace(id, "").replace(tip, &format!("{id}{tip}"))).unwrap();
    assert_eq!(
        site().changes(&moved),
        [Change::new("book, input", "the order of the fields changed", false)]
    );
    let text = "the manifest: the order of members or another detail changed";
    gives(r#""confirm":true,"script":true"#, r#""script":true,"confirm":true"#, text, HARMLESS);
}

#[test]
fn a_snapshot_fails_until_it_is_written_and_after_a_change() {
    let folder = std::env::temp_dir().join(format!("webmcp-snapshot-{}", std::process::id()));
    let path = folder.join("tools.json");
    let missing = site().check_snapshot(&path).unwrap_err();
    assert!(missing.starts_with("There is no snapshot") && missing.contains("WEBMCP_UPDATE=1"));

    site().write_snapshot(&path).unwrap();
    site().assert_snapshot(&path);
    let changed = edited(r#""minimum":1,"maximum":12"#, r#""minimum":0,"maximum":8"#).check_snapshot(&path);
    std::fs::remove_dir_all(folder).unwrap();
    assert_eq!(
        changed.unwrap_err().split_once("\n\n").unwrap().1,
        "Breaking changes:
  - book, field `guests`: the maximum changed from 12 to 8

Compatible changes:
  - book, field `guests`: the minimum changed from 1 to 0

To accept these changes, run the test again with WEBMCP_UPDATE=1 and commit the file."
    );
}

#[test]
fn typescript_declares_only_script_tools() {
    let tools = r#"
  interface Tools {
    /** Book *\/ a table. */
    book: {
      args: {
        /** Guests */
        guests: number;
        date?: string;
        id?: string;
        /** In steps of 0.5 from 0. */
        tip?: number;
        terms?: boolean;
        extras?: ("cake" | "flowers")[];
        rows?: {
          name?: string;
        }[];
      };
      data: {
        "table-id": "a" | "b";
        counts?: Record<string, number>;
        note?: string | null;
      };
    };
  }
"#;
    assert!(site().typescript().contains(tools), "{}", site().typescript());
}

#[test]
fn evals_has_a_case_for_each_example() {
    assert_eq!(
        serde_json::from_str::<Value>(&site().evals()).unwrap(),
        json!([{
            "name": "search: Any \"soup\"?",
            "messages": [{ "role": "user", "type": "message", "content": "Any \"soup\"?" }],
            "expectedCall": [{ "functionName": "search", "arguments": { "query": "soup", "max": 12.5 } }],
        }])
    );
}
