//! A cursor over the source, with the primitives of the scanner.

/// The unconsumed suffix of the source.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub remaining: &'a str,
}

pub(super) const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// Whether `c` is horizontal whitespace, or a zero-width character that editors insert.
pub(super) fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !LINE_BREAKS.contains(&c)) || matches!(c, '\u{feff}' | '\u{200b}')
}

/// Whether `c` is in Mermaid's identifier set, excluding XML metacharacters and arrow lookalikes.
fn is_id_char(c: char) -> bool {
    let is_dash_quote_or_arrow = matches!(c, '\u{2010}'..='\u{201f}' | '\u{2190}'..='\u{21ff}');
    c.is_ascii_alphanumeric()
        || matches!(c, '_' | '.' | '/' | '+' | '$' | '?' | '!' | '*')
        || !(c.is_ascii() || is_blank(c) || is_dash_quote_or_arrow)
}

impl<'a> Cursor<'a> {
    pub fn new(remaining: &'a str) -> Self {
        Self { remaining }
    }

    pub fn peek(self) -> Option<char> {
        self.remaining.chars().next()
    }

    pub fn take(&mut self, byte_count: usize) -> &'a str {
        let consumed;
        (consumed, self.remaining) = self.remaining.split_at(byte_count);
        consumed
    }

    #[inline]
    pub fn take_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        self.take(self.remaining.len() - self.remaining.trim_start_matches(predicate).len())
    }

    pub fn consume(&mut self, prefix: &str) -> bool {
        self.remaining.strip_prefix(prefix).map(|rest| self.remaining = rest).is_some()
    }

    /// Consumes input through the next `delimiter`, and returns the text before it.
    pub fn take_until(&mut self, delimiter: &str) -> Option<&'a str> {
        let consumed;
        (consumed, self.remaining) = self.remaining.split_once(delimiter)?;
        Some(consumed)
    }

    pub fn take_line(&mut self) -> &'a str {
        self.take_while(|c| !LINE_BREAKS.contains(&c))
    }

    /// Consumes a possibly empty identifier. `-` and `:` are allowed only between other
    /// characters, and `#` only after one.
    pub fn take_identifier(&mut self) -> &'a str {
        let start = *self;
        while !self.take_while(is_id_char).is_empty() {
            self.take_while(|c| is_id_char(c) || c == '#');
            match self.remaining.strip_prefix(['-', ':']) {
                Some(rest) if rest.starts_with(|c| is_id_char(c) && c != '.') => {
                    self.remaining = rest;
                }
                _ => break,
            }
        }
        self.slice_from(start)
    }

    pub fn skip_blanks(&mut self) {
        self.take_while(is_blank);
    }

    /// Skips whitespace, including line breaks.
    pub fn skip_whitespace(&mut self) {
        self.take_while(|c| is_blank(c) || c.is_whitespace());
    }

    /// Returns the text consumed since `start`.
    pub fn slice_from(self, start: Self) -> &'a str {
        &start.remaining[..start.remaining.len() - self.remaining.len()]
    }

    /// Whether a statement ends here.
    pub fn is_at_statement_end(self) -> bool {
        matches!(self.peek(), None | Some('\n' | '\r' | ';')) || self.remaining.starts_with("%%")
    }

    /// Returns the text up to the next whitespace, without consuming it.
    pub fn peek_word(mut self) -> &'a str {
        self.take_while(|c| !c.is_whitespace())
    }
}
