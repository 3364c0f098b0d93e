//! Reads the supported part of JavaScript's `v` flag syntax.

use super::{Branch, Item, Node, SYNTAX, property, size};

/// Well below the regex crate's nesting limit, of which a group can use four levels.
const MAX_DEPTH: usize = 32;

/// In a class these need a backslash, these need one when doubled, and these may have one.
const CLASS_SYNTAX: &str = "(){}/-|";
const RESERVED_DOUBLED: &str = "&!#$%*+,.:;<=>?@^`~";
const CLASS_PUNCTUATORS: &str = "&-!#%,:;<=>@`~";

const USE_CODE: &str = "check this in a function of your own";

type Parsed<T> = Result<T, String>;

pub(super) fn pattern(source: &str) -> Parsed<Vec<Branch>> {
    if source.is_empty() {
        return Err("an empty pattern refuses every value; remove it".into());
    }
    if source.contains(['\0', '\r']) {
        return Err(
            r"HTML cannot carry a null or a carriage return; write `\x00` or `\r` in a raw string".into()
        );
    }
    let mut parser = Parser { source, rest: source, names: Vec::new(), repairs: Vec::new() };
    let branches = parser.branches(0)?;
    if parser.eat(")") {
        return Err(r"a `)` closes no group; remove it, or write `\)` for the character".into());
    }
    parser.repaired().map_or(Ok(branches), Err)
}

/// An escaping error, which has only one fix. The position is the character's, after any backslash.
enum Repair {
    Escape(usize),
    Unescape(usize),
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    names: Vec<&'a str>,
    repairs: Vec<Repair>,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    fn next(&mut self) -> Option<char> {
        self.take(self.rest.chars().next()?.len_utf8())?.chars().next()
    }

    /// The text up to `close`, which is consumed too.
    fn until(&mut self, close: char) -> Option<&'a str> {
        let inside;
        (inside, self.rest) = self.rest.split_once(close)?;
        Some(inside)
    }

    /// Records an error in the character just read, and continues as if it were fixed.
    fn repair(&mut self, repair: fn(usize) -> Repair, c: char) -> Item {
        self.repairs.push(repair(self.source.len() - self.rest.len() - c.len_utf8()));
        Item::Char(c)
    }

    fn repaired(&self) -> Option<String> {
        let (&Repair::Escape(first) | &Repair::Unescape(first)) = self.repairs.first()?;
        let c = self.source[first..].chars().next()?;
        let cause = match self.repairs[0] {
            Repair::Escape(_) => format!("`{c}` needs a backslash here"),
            Repair::Unescape(_) => format!("`{c}` cannot have a backslash here"),
        };
        let mut fixed = self.source.to_owned();
        for repair in self.repairs.iter().rev() {
            match *repair {
                Repair::Escape(at) => fixed.insert(at, '\\'),
                Repair::Unescape(at) => fixed.replace_range(at - 1..at, ""),
            }
        }
        Some(format!("browsers ignore this pattern, because {cause}; write `{fixed}` in a raw string"))
    }

    fn branches(&mut self, depth: usize) -> Parsed<Vec<Branch>> {
        let (mut branches, mut branch) = (Vec::new(), Vec::new());
        while !self.rest.starts_with(')')
            && let Some(c) = self.next()
        {
            match c {
                '|' => branches.push(std::mem::take(&mut branch)),
                '^' => branch.push(Node::Start),
                '$' => branch.push(Node::End),
                _ => {
                    let atom = self.atom(c, depth)?;
                    branch.push(self.repeated(atom)?);
                }
            }
        }
        branches.push(branch);
        Ok(branches)
    }

    fn atom(&mut self, c: char, depth: usize) -> Parsed<Node> {
        Ok(match c {
            '.' => Node::Dot,
            '(' => self.group(depth + 1)?,
            '[' => self.class()?,
            '\\' => Node::Item(self.escape(false)?),
            '*' | '+' | '?' => {
                return Err(format!(
                    r"a `{c}` has nothing to repeat; remove it, or write `\{c}` for the character"
                ));
            }
            '{' if self.rest.starts_with(|c: char| c.is_ascii_digit()) => {
                return Err(
                    r"a count has nothing to repeat; put it after a group, or write `\{` and `\}`".into()
                );
            }
            '{' | '}' | ']' => Node::Item(self.repair(Repair::Escape, c)),
            _ => Node::Item(Item::Char(c)),
        })
    }

    fn repeated(&mut self, node: Node) -> Parsed<Node> {
        let (min, max) = match self.rest.as_bytes() {
            _ if self.eat("*") => (0, None),
            _ if self.eat("+") => (1, None),
            _ if self.eat("?") => (0, Some(1)),
            [b'{', b'0'..=b'9' | b',' | b' ', ..] => self.count()?,
            _ => return Ok(node),
        };
        // Laziness cannot change whether a whole value matches.
        self.eat("?");
        Ok(Node::Repeat { node: Box::new(node), min, max })
    }

    fn count(&mut self) -> Parsed<(u32, Option<u32>)> {
        const FORM: &str =
            r"write a count as `{3}`, `{3,}` or `{0,3}`, without spaces, or `\{` for the character";
        let number = |digits: &str| match digits.parse::<u32>() {
            _ if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) => Err(FORM),
            parsed => parsed.map_err(|_| size::TOO_LARGE),
        };
        self.eat("{");
        let count = self.until('}').ok_or(FORM)?;
        let (min, max) = count.split_once(',').unwrap_or((count, count));
        match (number(min)?, if max.is_empty() { None } else { Some(number(max)?) }) {
            (min, Some(max)) if max < min => {
                Err(format!("`{{{count}}}` runs backwards; write `{{{max},{min}}}`"))
            }
            bounds => Ok(bounds),
        }
    }

    fn group(&mut self, depth: usize) -> Parsed<Node> {
        if depth > MAX_DEPTH {
            return Err(format!("groups nest more than {MAX_DEPTH} deep; flatten them"));
        }
        if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.rest.starts_with(opening)) {
            return Err(format!("look-around is not supported; {USE_CODE}"));
        }
        if self.eat("?<") {
            let is_name = |name: &&str| {
                name.starts_with(|c: char| !c.is_ascii_digit())
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            };
            let name = self.until('>').filter(is_name).filter(|name| !self.names.contains(name));
            self.names.push(name.ok_or("a group's name must be a unique ASCII identifier; or write `(…)`")?);
        } else if !self.eat("?:") && self.rest.starts_with('?') {
            return Err(
                "flags and other `(?` forms are not supported; write `(…)`, and `[aA]` for either case"
                    .into(),
            );
        }
        let branches = self.branches(depth)?;
        if !self.eat(")") {
            return Err(r"a `(` is never closed; add `)`, or write `\(` for the character".into());
        }
        Ok(Node::Group(branches))
    }

    fn class(&mut self) -> Parsed<Node> {
        let negated = self.eat("^");
        let mut items = Vec::new();
        while !self.eat("]") {
            let item = self.class_item()?;
            let range_end = self.rest.strip_prefix('-').filter(|end| !ends_no_range(end));
            items.push(match (item, range_end) {
                (Item::Char(first), Some(end)) => {
                    self.rest = end;
                    self.range(first)?
                }
                (item, _) => item,
            });
        }
        if items.is_empty() {
            return Err(r"a class is empty; write `\]` for the bracket, or `[\s\S]` for any character".into());
        }
        Ok(Node::Class { negated, items })
    }

    fn range(&mut self, first: char) -> Parsed<Item> {
        match self.class_item()? {
            Item::Char(last) if first <= last => Ok(Item::Range(first, last)),
            _ => Err(format!(
                r"the range from `{}` runs backwards; swap its ends, or write `\-` for a hyphen",
                first.escape_debug()
            )),
        }
    }

    fn class_item(&mut self) -> Parsed<Item> {
        match self.next().ok_or(r"a `[` is never closed; add `]`, or write `\[` for the character")? {
            '\\' => self.escape(true),
            '[' => {
                Err(r"nested classes are not supported; write one class, and `\[` for the character".into())
            }
            c @ ('-' | '&') if self.rest.starts_with(c) => Err(format!(
                r"`{c}{c}` in a class is not supported; list the characters, and write `\{c}` for `{c}`"
            )),
            c if CLASS_SYNTAX.contains(c) || RESERVED_DOUBLED.contains(c) && self.rest.starts_with(c) => {
                Ok(self.repair(Repair::Escape, c))
            }
            c => Ok(Item::Char(c)),
        }
    }

    fn escape(&mut self, in_class: bool) -> Parsed<Item> {
        let c = self.next().ok_or(r"the pattern ends in a backslash; write `\\` for the character")?;
        Ok(Item::Char(match c {
            'd' | 'D' | 'w' | 'W' | 's' | 'S' => return Ok(Item::Shorthand(c)),
            'p' | 'P' => {
                let name = if self.eat("{") { self.until('}') } else { None };
                let name = name.ok_or(r"write a Unicode property in braces, such as `\p{L}`")?;
                property::check(name)?;
                return Ok(Item::Property { negated: c == 'P', name: name.into() });
            }
            't' => '\t',
            'n' => '\n',
            'v' => '\x0b',
            'f' => '\x0c',
            'r' => '\r',
            'b' if in_class => '\x08',
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => '\0',
            'c' => {
                let letter = self.next().filter(char::is_ascii_alphabetic);
                char::from(letter.ok_or(r"write a letter after `\c`")? as u8 % 32)
            }
            'x' => self
                .take(2)
                .and_then(hex)
                .and_then(char::from_u32)
                .ok_or(r"write two hex digits after `\x`")?,
            'u' => self
                .code_point()
                .ok_or(r"write a whole character after `\u`, such as `\u00e9` or `\u{1F600}`")?,
            'b' | 'B' => {
                return Err(format!(r"`\{c}` is not supported; spell out what may stand on each side"));
            }
            '1'..='9' | 'k' => return Err(format!("back-references are not supported; {USE_CODE}")),
            '0' => return Err(r"browsers refuse octal escapes; write hex, such as `\x41`".into()),
            'A' | 'z' | 'Z' => {
                return Err(format!(r"remove `\{c}`; a pattern always matches the whole value"));
            }
            _ if c.is_ascii_alphabetic() => {
                return Err(format!(r"`\{c}` is not supported; write the characters that it stands for"));
            }
            _ if c == '/' || SYNTAX.contains(c) || in_class && CLASS_PUNCTUATORS.contains(c) => c,
            _ => return Ok(self.repair(Repair::Unescape, c)),
        }))
    }

    fn code_point(&mut self) -> Option<char> {
        if self.eat("{") {
            return char::from_u32(hex(self.until('}')?)?);
        }
        let first = hex(self.take(4)?)?;
        char::from_u32(first).or_else(|| {
            let second = hex(self.take(6)?.strip_prefix(r"\u")?)?;
            char::decode_utf16([first as u16, second as u16]).next()?.ok()
        })
    }
}

/// Whether a hyphen before `rest` cannot be a range's.
fn ends_no_range(rest: &str) -> bool {
    matches!(
        rest.as_bytes(),
        [b']' | b'-', ..] | [b'\\', b'd' | b'D' | b'w' | b'W' | b's' | b'S' | b'p' | b'P', ..]
    )
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
