//! The page as Markdown, and the part of that which one call of `read_page` gives.
//!
//! Without style sheets, only markup says what is hidden or is a block.

use std::collections::BTreeSet;

use dom_query::{NodeId, NodeRef};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use url::Position;

use super::tab::Tab;

const UNREAD: &str = "[data-webmcp-private],[hidden],[popover],dialog:not([open]),\
    [style*='display:none'],[style*='display: none'],\
    input,textarea,select,datalist,output,[contenteditable]:not([contenteditable=false]),\
    [role=textbox],[role=searchbox],[role=combobox],[role=listbox],[role=spinbutton],[role=slider],\
    script,style,template,noscript,iframe,object,canvas,video,audio,title,desc,defs";

/// In one of the library's fields, anything else is the control or a widget that stands in for it.
const FIELD_TEXT: &str = "label,legend,.webmcp-help,.webmcp-error,.webmcp-field";

const BLOCKS: &str = "address,article,aside,blockquote,caption,details,dialog,div,dl,fieldset,figcaption,figure,\
    footer,form,header,hr,legend,main,menu,nav,ol,p,pre,search,section,summary,ul";

/// The main content comes first, and a rule parts it from the rest.
pub(super) fn lines(tab: &Tab) -> Vec<String> {
    let shown = |selector| {
        let found = tab.document.select(selector).nodes().to_vec();
        found.into_iter().find(|node| !is_unread(node) && !node.ancestors_it(None).any(|n| n.is(UNREAD)))
    };
    let main = shown("main,[role=main]");
    let writer = Writer { tab, main: main.map(|main| main.id) };
    let parts = [main, shown("body")].into_iter().flatten().map(|part| writer.content(&part));
    let text = parts.filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n---\n");
    let indent = |line: &str| "  ".repeat(line.len() - line.trim_start_matches('\t').len());
    lines_of(&text).map(|line| indent(line) + &tidy(line)).collect()
}

fn is_unread(node: &NodeRef<'_>) -> bool {
    let is_in_field =
        || node.ancestors_it(None).find(|n| n.is(FIELD_TEXT)).is_some_and(|n| n.is(".webmcp-field"));
    node.is(UNREAD) || (is_in_field() && !node.is(&format!("{FIELD_TEXT},:has({FIELD_TEXT})")))
}

struct Writer<'a> {
    tab: &'a Tab,
    main: Option<NodeId>,
}

impl Writer<'_> {
    fn content(&self, element: &NodeRef<'_>) -> String {
        let is_closed = element.is("details:not([open])");
        let keeps_lines = element.is("pre,pre *");
        let children = element.children().into_iter().filter(|node| !is_closed || node.is("summary"));
        let parts = children.map(|node| {
            if node.is_text() {
                return node.text().replace(|c: char| c.is_whitespace() && !(keeps_lines && c == '\n'), " ");
            }
            if !node.is_element() {
                return String::new();
            }
            if Some(node.id) == self.main || is_unread(&node) { " ".into() } else { self.render(&node) }
        });
        parts.collect()
    }

    fn render(&self, element: &NodeRef<'_>) -> String {
        let (name, text) = (element.node_name().unwrap_or_default(), self.content(element));
        match &*name {
            "br" => "\n".into(),
            "img" => format!(" {} ", tidy(&element.attr_or("alt", ""))),
            "td" | "th" => format!(" {} |", tidy(&text).replace('|', "\\|")),
            "tr" if tidy(&text.replace('|', "")).is_empty() => String::new(),
            "tr" => format!("\n| {}\n", tidy(&text)),
            "table" => table(&text),
            "li" => item(element, &text),
            "a" => self.link(element, text),
            _ if text.trim().is_empty() => " ".into(),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                format!("\n{} {}\n", "#".repeat(name[1..].parse().unwrap_or(1)), tidy(&text))
            }
            "dt" => format!("\n{}: ", tidy(&text)),
            "dd" => format!("{}\n", tidy(&text)),
            "del" | "s" => format!("~~{}~~", tidy(&text)),
            "button" => format!(" {text} "),
            _ if element.is(BLOCKS) => format!("\n{text}\n"),
            _ => text,
        }
    }

    fn link(&self, link: &NodeRef<'_>, text: String) -> String {
        let url = link.attr("href").and_then(|href| self.tab.url.join(&href).ok());
        let Some(url) = url.filter(|url| ["http", "https", "mailto", "tel"].contains(&url.scheme())) else {
            return text;
        };
        let mut label = tidy(&lines_of(&text).map(without_heading).collect::<Vec<_>>().join(" "));
        if label.is_empty() {
            label = tidy(&link.attr_or("aria-label", ""));
        }
        if label.is_empty() {
            return " ".into();
        }
        let address =
            if url.origin() == self.tab.url.origin() { &url[Position::BeforePath..] } else { url.as_str() };
        let label = label.replace('[', "\\[").replace(']', "\\]");
        format!("[{label}]({})", address.replace('(', "%28").replace(')', "%29"))
    }
}

/// An item's lines are joined, and lists inside it keep theirs. Tabs stand for their depth.
fn item(item: &NodeRef<'_>, text: &str) -> String {
    let number = item.parent().filter(|list| list.is("ol")).map(|list| {
        let position = list.element_children().iter().position(|other| other.id == item.id).unwrap_or(0);
        list.attr_or("start", "1").parse().unwrap_or(1_usize).saturating_add(position)
    });
    let (nested, own): (Vec<_>, Vec<_>) = lines_of(text).partition(|line| is_nested(line));
    let own: Vec<_> = own.into_iter().map(|line| tidy(without_heading(line))).collect();
    let bullet = number.map_or("-".into(), |number| format!("{number}."));
    let first = (!own.is_empty()).then(|| format!("{bullet} {}", own.join(" · ")));
    let lines: Vec<_> = first.into_iter().chain(nested.iter().map(|line| format!("\t{line}"))).collect();
    format!("\n{}\n", lines.join("\n"))
}

fn is_nested(line: &str) -> bool {
    let Some((mark, _)) = line.trim_start_matches('\t').split_once(' ') else { return false };
    matches!(mark, "-" | "|") || mark.strip_suffix('.').is_some_and(|number| number.parse::<usize>().is_ok())
}

fn table(text: &str) -> String {
    let mut lines: Vec<_> = lines_of(text).map(tidy).collect();
    if let Some(first) = lines.iter().position(|line| line.starts_with('|')) {
        let bars = lines[first].replace("\\|", "").matches('|').count();
        lines.insert(first + 1, format!("|{}", "-|".repeat(bars - 1)));
    }
    format!("\n{}\n", lines.join("\n"))
}

fn without_heading(line: &str) -> &str {
    line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line)
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The passages with every word, or else those with any.
pub(super) fn search<'a>(lines: &'a [String], query: &str) -> Vec<&'a str> {
    let query = fold(query);
    let with_all = passages(lines, |text| query.split_whitespace().all(|word| text.contains(word)));
    if !with_all.is_empty() {
        return with_all;
    }
    passages(lines, |text| query.split_whitespace().any(|word| text.contains(word)))
}

/// The lines that have the words, counting those in the headings above them. Headings and a table's head come along.
fn passages(lines: &[String], matches: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut kept = BTreeSet::new();
    let mut headings: Vec<usize> = Vec::new();
    let mut table_head = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let level = level_of(line);
        headings.retain(|other| level.is_none() || level_of(&lines[*other]) < level);
        if !line.starts_with('|') {
            table_head.clear();
        } else if lines.get(index + 1).is_some_and(|next| next.starts_with("|-")) {
            table_head = vec![index, index + 1];
        }
        let above: Vec<_> = headings.iter().map(|other| lines[*other].as_str()).collect();
        if matches(&fold(&format!("{} {line}", above.join(" ")))) {
            kept.extend(headings.iter().chain(&table_head).copied().chain([index]));
        }
        if level > Some(0) {
            headings.push(index);
        }
    }
    kept.into_iter().map(|index| lines[index].as_str()).collect()
}

/// A rule ends every section, as a heading above all others would.
fn level_of(line: &str) -> Option<usize> {
    if line == "---" {
        return Some(0);
    }
    let (marks, _) = line.split_once(' ')?;
    (!marks.is_empty() && marks.bytes().all(|mark| mark == b'#')).then_some(marks.len())
}

fn fold(text: &str) -> String {
    text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
}

/// The whole lines, or else words, or else characters that fit in so many bytes.
pub(super) fn first_part(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let most = &text[..text.floor_char_boundary(bytes)];
    let end = ['\n', ' '].into_iter().filter_map(|space| most.rfind(space)).find(|end| *end > bytes / 2);
    &most[..end.unwrap_or(most.len())]
}
