//! Trimming, splitting and indenting text, by the rules that Bruno's JavaScript follows.

pub const FENCE: &str = "'''";
pub const BLANKS: [char; 2] = [' ', '\t'];

pub fn is_space(character: char) -> bool {
    (character.is_whitespace() && character != '\u{85}') || character == '\u{feff}'
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Splits at LF, CRLF and a lone CR. A last line break is followed by an empty line.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('\n')
        .chain((text.is_empty() || text.ends_with('\n')).then_some(""))
        .map(|line| line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line)))
        .flat_map(|line| line.split('\r'))
}

pub fn join<'a>(lines: impl Iterator<Item = &'a str>, separator: &str) -> String {
    let mut text = String::new();
    for (index, line) in lines.enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        text.push_str(line);
    }
    text
}

/// Puts `margin` before each line, empty ones too.
pub fn indent(text: &str, margin: &str) -> String {
    format!("{margin}{}", join(lines(text), &format!("\n{margin}")))
}

/// Takes `margin` off each line that starts with it.
pub fn outdent(text: &str, margin: &str) -> String {
    join(lines(text).map(|line| line.strip_prefix(margin).unwrap_or(line)), "\n")
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// The width of the indentation that all lines with content share.
pub fn common_indentation<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    lines.filter(|line| !trim(line).is_empty()).map(|line| indentation(line).len()).min().unwrap_or(0)
}

/// What stands between `open` and a closing parenthesis that ends the text.
pub fn argument_of<'a>(text: &'a str, open: &str) -> Option<&'a str> {
    text.strip_prefix(open)?.strip_suffix(')')
}

/// Whether this can be an item of a `[ … ]` value.
pub fn is_list_item(text: &str) -> bool {
    // Bruno's parser looks at UTF-16 units, so no character beyond them is a letter to it.
    let is_letter =
        |character: char| character.is_alphabetic() && !character.is_numeric() && character.len_utf16() == 1;
    !text.is_empty() && text.chars().all(|character| is_letter(character) || "0123456789_-".contains(character))
}
