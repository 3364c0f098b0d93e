//! A page as lines of Markdown. The runtime writes the same from the live page, and `tests/read-page.html` holds both
//! to that, which no general converter could match.
//!
//! Without stylesheets, only markup says what is hidden or is a block.

use dom_query::{Document, Matcher, NodeId, NodeRef};
use url::{Position, Url};

const HIDDEN: &str =
    "[hidden],[popover],dialog:not([open]),[style*='display:none'],[style*='display: none'],.webmcp-unseen";

const UNREAD: &str = "[data-webmcp-private],\
    input,textarea,select,datalist,output,[contenteditable]:not([contenteditable=false]),\
    [role=textbox],[role=searchbox],[role=combobox],[role=listbox],[role=spinbutton],[role=slider],\
    script,style,template,noscript,iframe,object,canvas,video,audio,title,desc,defs";

/// In one of the library's fields, anything else is the control or a widget that stands in for it.
const FIELD_TEXT: &str = "label,legend,.webmcp-help,.webmcp-error,.webmcp-field";

const BLOCKS: &str = "address,article,aside,blockquote,caption,details,dialog,div,dl,fieldset,figcaption,figure,\
    footer,form,header,hr,legend,main,menu,nav,ol,p,pre,search,section,summary,ul";

/// Stands for a space that tidying must leave alone. A parsed document never has it.
const KEPT_SPACE: &str = "\0";

/// No real table has a cell that spans more.
const WIDEST_SPAN: usize = 50;

/// What is nested deeper is left out, so that no page can overflow the stack.
const DEEPEST: usize = 200;

/// The main content comes first, and a rule parts it from the rest.
pub(super) fn lines(document: &Document, url: &Url) -> Vec<String> {
    let mut writer = Writer::new(url);
    let shown = |selector| {
        let found = document.select(selector).nodes().to_vec();
        found
            .into_iter()
            .find(|node| !node.ancestors_it(None).chain([*node]).any(|node| node.is_match(&writer.unread)))
    };
    let (main, body) = (shown("main,[role=main]"), shown("body"));
    writer.main = main.map(|main| main.id);
    let parts = [main, body].into_iter().flatten().map(|part| writer.content(&part, Within::default()));
    let text = parts.filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n---\n");
    let indent = |line: &str| "  ".repeat(line.len() - line.trim_start_matches('\t').len());
    lines_of(&text).map(|line| indent(line) + tidy(line).replace(KEPT_SPACE, " ").trim_end()).collect()
}

/// What an element's ancestors mean for it.
#[derive(Clone, Copy, Default)]
struct Within {
    depth: usize,
    /// It is in one of the library's fields, and not in that field's label, help or errors.
    field: bool,
    pre: bool,
    code: bool,
}

struct Writer<'a> {
    url: &'a Url,
    main: Option<NodeId>,
    hidden: Matcher,
    unread: Matcher,
    field_text: Matcher,
    holds_field_text: Matcher,
    blocks: Matcher,
    /// For each column of the current table, the text of a cell above and how many more rows it spans.
    spans: Vec<(String, usize)>,
}

impl<'a> Writer<'a> {
    fn new(url: &'a Url) -> Self {
        let matcher = |selector: &str| Matcher::new(selector).expect("the selectors are valid");
        Self {
            url,
            main: None,
            hidden: matcher(HIDDEN),
            unread: matcher(&format!("{HIDDEN},{UNREAD}")),
            field_text: matcher(FIELD_TEXT),
            holds_field_text: matcher(&format!("{FIELD_TEXT},:has({FIELD_TEXT})")),
            blocks: matcher(BLOCKS),
            spans: Vec::new(),
        }
    }

    fn is_unread(&self, element: &NodeRef<'_>, within: Within) -> bool {
        within.depth > DEEPEST
            || element.is_match(&self.unread)
            || within.field && !element.is_match(&self.holds_field_text)
    }

    fn content(&mut self, element: &NodeRef<'_>, outer: Within) -> String {
        let within = Within {
            depth: outer.depth + 1,
            field: if element.is_match(&self.field_text) {
                element.has_class("webmcp-field")
            } else {
                outer.field
            },
            pre: outer.pre || element.has_name("pre"),
            code: outer.code || element.has_name("pre") || element.has_name("code"),
        };
        let is_closed = element.has_name("details") && !element.has_attr("open");
        let (mut text, mut follows_element) = (String::new(), false);
        for node in element.children().into_iter().filter(|node| !is_closed || node.has_name("summary")) {
            if node.is_text() && within.pre {
                text += &node
                    .text()
                    .replace('\t', "    ")
                    .replace(|c: char| c.is_whitespace() && c != '\n', KEPT_SPACE);
            } else if node.is_text() {
                text += &node.text().replace(char::is_whitespace, " ");
            } else if node.is_element() && (Some(node.id) == self.main || self.is_unread(&node, within)) {
                text.push(' ');
            } else if node.is_element() {
                // A stylesheet usually sets two such elements apart, as a label and its sum.
                if follows_element && !within.code && !node.has_name("sup") && !node.has_name("sub") {
                    text.push(' ');
                }
                text += &self.render(&node, within);
            }
            follows_element = node.is_element();
        }
        text
    }

    fn render(&mut self, element: &NodeRef<'_>, within: Within) -> String {
        let name = element.node_name().unwrap_or_default();
        let text = match &*name {
            "br" => return "\n".into(),
            "img" => return format!(" {} ", tidy(&element.attr_or("alt", ""))),
            "tr" => return self.row(element, within),
            "table" => return self.table(element, within),
            "li" => return item(element, &self.content(element, within)),
            _ => self.content(element, within),
        };
        let mut text = match icon_label(element, &name, &text) {
            Some(label) => format!(" {label} "),
            None if &*name == "a" => self.link(element, text),
            None => text,
        };
        if text.trim().is_empty() {
            return " ".into();
        }
        if matches!(&*name, "del" | "s" | "strike") || element.attr_or("style", "").contains("line-through") {
            text = format!("~~{}~~", tidy(&text));
        }
        match &*name {
            "pre" => code(&text),
            "sup" | "sub" => format!("<{name}>{}</{name}>", tidy(&text)),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                format!("\n{} {}\n", "#".repeat(name[1..].parse().unwrap_or(1)), tidy(&text))
            }
            "dt" => format!("\n{}: ", tidy(&text)),
            "dd" => format!("{}\n", tidy(&text)),
            "button" => format!(" {text} "),
            _ if element.is_match(&self.blocks) => format!("\n{text}\n"),
            _ => text,
        }
    }

    fn table(&mut self, table: &NodeRef<'_>, within: Within) -> String {
        let outer = std::mem::take(&mut self.spans);
        let mut lines: Vec<_> = lines_of(&self.content(table, within)).map(tidy).collect();
        self.spans = outer;
        if let Some(first) = lines.iter().position(|line| line.starts_with('|')) {
            let bars = lines[first].replace("\\|", "").matches('|').count();
            lines.insert(first + 1, format!("|{}", "-|".repeat(bars - 1)));
        }
        format!("\n{}\n", lines.join("\n"))
    }

    /// Every row has a cell for each column, so that values stay beneath their headings.
    fn row(&mut self, row: &NodeRef<'_>, within: Within) -> String {
        let mut cells = Vec::new();
        for cell in row.element_children().iter().filter(|cell| cell.has_name("td") || cell.has_name("th")) {
            // A private cell has its place in the row, which a hidden one has not.
            if cell.is_match(&self.hidden) {
                continue;
            }
            self.continue_spans(&mut cells);
            let text = if self.is_unread(cell, within) { String::new() } else { self.content(cell, within) };
            let mut text = tidy(&text).replace('|', "\\|");
            let span = |name| cell.attr_or(name, "").parse().unwrap_or(1_usize).max(1);
            for _ in 0..span("colspan").min(WIDEST_SPAN) {
                self.spans.resize(self.spans.len().max(cells.len() + 1), Default::default());
                self.spans[cells.len()] = (text.clone(), span("rowspan") - 1);
                cells.push(std::mem::take(&mut text));
            }
        }
        self.continue_spans(&mut cells);
        if cells.iter().all(String::is_empty) {
            String::new()
        } else {
            format!("\n| {} |\n", cells.join(" | "))
        }
    }

    fn continue_spans(&mut self, cells: &mut Vec<String>) {
        while let Some((text, rows @ 1..)) = self.spans.get_mut(cells.len()) {
            cells.push(text.clone());
            *rows -= 1;
        }
    }

    fn link(&self, link: &NodeRef<'_>, text: String) -> String {
        let url = link.attr("href").and_then(|href| self.url.join(&href).ok());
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
            if url.origin() == self.url.origin() { &url[Position::BeforePath..] } else { url.as_str() };
        let label = label.replace('[', "\\[").replace(']', "\\]");
        format!("[{label}]({})", address.replace('(', "%28").replace(')', "%29"))
    }
}

/// What an icon or a picture stands for.
fn icon_label(element: &NodeRef<'_>, name: &str, text: &str) -> Option<String> {
    let is_icon = &*element.attr_or("role", "") == "img"
        || text.trim().is_empty() && ["svg", "i", "span", "button"].contains(&name);
    let title = || element.element_children().iter().find(|child| child.has_name("title")).map(NodeRef::text);
    let label = is_icon.then(|| element.attr("aria-label").or_else(title))??;
    Some(tidy(&label)).filter(|label| !label.is_empty())
}

fn code(text: &str) -> String {
    let lines = text.trim_matches('\n').lines().map(|line| if line.is_empty() { KEPT_SPACE } else { line });
    format!("\n```\n{}\n```\n", lines.collect::<Vec<_>>().join("\n"))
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

/// Whether a line is a list's item or a table's row.
pub(super) fn is_nested(line: &str) -> bool {
    let Some((mark, _)) = line.trim_start_matches(['\t', ' ']).split_once(' ') else { return false };
    matches!(mark, "-" | "|") || mark.strip_suffix('.').is_some_and(|number| number.parse::<usize>().is_ok())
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
