//! Reads the data file of a run: CSV as spreadsheets save it, or a JSON list of objects.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::de::IgnoredAny;

use super::csv::{Reader, Record};
use crate::error::{Code, Error, Result};
use crate::format::decode_text;
use crate::model::CollectionFiles;
use crate::model::limits::{DATA_BYTES, REQUESTS_PER_RUN};
use crate::variables::Variables;
use crate::workspace::Collection;

const SEPARATORS: [char; 3] = [',', ';', '\t'];
/// A cell takes about this much memory, however short its text is.
const CELL_BYTES: usize = 128;

pub(super) fn read(collection: &Collection, path: &str) -> Result<Vec<Variables>> {
    let parse = parser_for(path).ok_or_else(|| {
        Error::new(Code::InvalidArgument, format!("`data_file` must be a .csv or .json file, not `{path:.200}`"))
    })?;
    let file = if collection.path == "." { path.to_owned() } else { format!("{}/{path}", collection.path) };
    decode(&collection.read(path)?, parse).map_err(|error| error.in_file(file))
}

/// Returns the rows of a data file, and none for any other file. Its bytes are read only if its name is a data file's.
pub fn rows_of_data_file(path: &str, read_bytes: impl FnOnce() -> Option<Vec<u8>>) -> Vec<Variables> {
    parser_for(path).and_then(|parse| decode(&read_bytes()?, parse).ok()).unwrap_or_default()
}

type Parser = fn(&str) -> Result<Vec<Variables>>;

fn parser_for(path: &str) -> Option<Parser> {
    match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "json" => Some(from_json),
        "csv" | "tsv" | "txt" => Some(from_csv),
        _ => None,
    }
}

pub fn rows_from_csv(bytes: &[u8]) -> Result<Vec<Variables>> {
    decode(bytes, from_csv)
}

pub fn rows_from_json(bytes: &[u8]) -> Result<Vec<Variables>> {
    decode(bytes, from_json)
}

/// Lays each JSON row over the CSV row of the same number. As in Bruno, the JSON rows set the count.
pub fn merge_rows(csv: Vec<Variables>, json: Vec<Variables>) -> Vec<Variables> {
    let mut csv = csv.into_iter();
    json.into_iter().map(|row| csv.next().into_iter().flatten().chain(row).collect()).collect()
}

fn decode(bytes: &[u8], parse: Parser) -> Result<Vec<Variables>> {
    let Some(text) = decode_text(bytes) else {
        return Err(parse_error("the data file is not UTF-8 text").hint("save it as \"CSV UTF-8\""));
    };
    let rows = parse(&text)?;
    if rows.is_empty() { Err(parse_error("the data file has no rows")) } else { Ok(rows) }
}

fn from_json(text: &str) -> Result<Vec<Variables>> {
    serde_json::from_str(text).map_err(|cause| {
        // The parser's message about a wrong type is not shown, because it may quote a secret from the data.
        let what =
            if cause.is_data() { "is not a list of objects".to_owned() } else { format!("is not valid JSON: {cause}") };
        parse_error(format!("the data file {what}")).at_line(u32::try_from(cause.line()).ok())
    })
}

fn from_csv(text: &str) -> Result<Vec<Variables>> {
    if text.trim_start().starts_with('[') && serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Err(parse_error("the data file is JSON, but was given as CSV"));
    }
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let mut reader = match first_line.trim_end_matches('\r').trim_matches('"').strip_prefix("sep=").map(str::parse) {
        // Excel names the separator in a first line such as `sep=;`.
        Some(Ok(separator)) => Reader::new(rest, separator, 2),
        _ => Reader::new(text, separator_of(text)?, 1),
    };
    let header = loop {
        match reader.next_record()? {
            None => return Ok(Vec::new()),
            Some(record) if record.is_empty() => {}
            Some(record) => break record,
        }
    };
    let columns = columns_of(&header)?;
    let row_bytes: usize = columns.keys().map(|name| name.len() + CELL_BYTES).sum();

    let mut records = Vec::new();
    while records.len() <= REQUESTS_PER_RUN {
        let Some(mut record) = reader.next_record()? else { break };
        // With one column, `""` is the only way to write an empty value. Other empty rows are left by spreadsheets.
        if record.is_empty() && (header.cells.len() > 1 || record.cells.len() > 1) {
            continue;
        }
        check_cells_have_names(&record, &header)?;
        if row_bytes.saturating_mul(records.len() + 1) > DATA_BYTES {
            let (count, limit) = (records.len() + 1, DATA_BYTES >> 20);
            let message = format!("the first {count} rows of {} columns take more than {limit} MiB", columns.len());
            let hint = "split the file, or remove the columns that no request uses";
            return Err(Error::new(Code::TooLarge, message).hint(hint));
        }
        let named_cells = columns.values().map_while(|column| record.cells.get_mut(*column).map(std::mem::take));
        records.push(Vec::from_iter(named_cells));
    }
    let row = |cells: Vec<Cow<str>>| {
        let values = cells.into_iter().chain(std::iter::repeat(Cow::from("")));
        columns.keys().zip(values).map(|(name, value)| (name.to_string(), value.into())).collect()
    };
    Ok(records.into_iter().map(row).collect())
}

/// Returns the index of each column that has a name, by that name.
fn columns_of<'a>(header: &'a Record<'_>) -> Result<IndexMap<&'a str, usize>> {
    let mut columns = IndexMap::new();
    for (column, name) in header.cells.iter().map(|name| name.trim()).enumerate() {
        if !name.is_empty() && columns.insert(name, column).is_some() {
            return Err(parse_error(format!("the header row names `{name:.100}` twice")).at_line(header.line));
        }
    }
    Ok(columns)
}

fn check_cells_have_names(record: &Record<'_>, header: &Record<'_>) -> Result<()> {
    for (column, cell) in record.cells.iter().enumerate() {
        if !cell.trim().is_empty() && header.cells.get(column).is_none_or(|name| name.trim().is_empty()) {
            let (column, line) = (column + 1, header.line);
            let message = format!("column {column} has a value here, but no name in the header row on line {line}");
            let hint =
                "the first row must name the columns, with no title above it; quote a value that holds the separator";
            return Err(parse_error(message).at_line(record.line).hint(hint));
        }
    }
    Ok(())
}

/// Returns the separator that splits the header row.
fn separator_of(text: &str) -> Result<char> {
    let has_name = |line: &&str| line.chars().any(|each| !each.is_whitespace() && !",;\"".contains(each));
    let header = text.split(['\r', '\n']).find(has_name).unwrap_or_default();
    let unquoted: String = header.split('"').step_by(2).collect();
    let found = SEPARATORS.into_iter().filter(|separator| unquoted.contains(*separator)).collect::<Vec<_>>();
    match found[..] {
        [] if text.lines().any(|line| line.contains([';', '\t']) && !line.contains('"')) => Err(parse_error(
            "the first row has one column, but a later row has a semicolon or a tab",
        )
        .hint("the first row must name the columns, with no title above it; quote a value that holds a separator")),
        [] => Ok(','),
        [only] => Ok(only),
        [first, second, ..] => {
            let message = format!("the header row holds both {first:?} and {second:?}, so its separator is unclear");
            Err(parse_error(message).hint("quote a column's name that holds a comma, a semicolon or a tab"))
        }
    }
}

fn parse_error(message: impl Into<String>) -> Error {
    Error::new(Code::ParseError, message)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_spreadsheets_file_gives_the_rows_of_a_clean_one() {
        let utf16: Vec<u8> =
            "\u{feff}name\tzip\r\nZoë\t01234\r\nLee, Jr.\t\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            "name,zip\nZoë,01234\n\"Lee, Jr.\",\n".as_bytes(),
            "\u{feff};;\r\nname;zip;\r\n Zoë ;01234;\r\n\r\n;;\r\nLee, Jr.".as_bytes(),
            "sep=|\r\nname|zip\rZoë|01234\rLee, Jr.|".as_bytes(),
            &utf16,
        ] {
            let rows = decode(bytes, from_csv).unwrap();
            assert_eq!(json!(rows), json!([{"name": "Zoë", "zip": "01234"}, {"name": "Lee, Jr.", "zip": ""}]));
        }
    }

    #[test]
    fn blanks_are_dropped_around_quotes_and_kept_inside_them() {
        let rows = from_csv("name, city\n\" pad \" , \"Oslo, \"\"NO\"\"\"\n\"\",\"\"\n5\" nail,\"  \"").unwrap();
        let expected = json!([{"name": " pad ", "city": "Oslo, \"NO\""}, {"name": "5\" nail", "city": "  "}]);
        assert_eq!(json!(rows), expected);
        assert_eq!(json!(from_csv("a\tb\n\t \"x\"\n").unwrap()), json!([{"a": "", "b": "x"}]));
        assert_eq!(json!(from_csv("a\n1\n\"\"\n \n2").unwrap()), json!([{"a": "1"}, {"a": ""}, {"a": "2"}]));
    }

    #[test]
    fn an_unclear_file_names_the_cause() {
        for (bytes, cause, line) in [
            (
                &b"Users\r\n\r\nname,zip\r\nAnn,1\r\n"[..],
                "column 2 has a value here, but no name in the header row on line 1",
                Some(3),
            ),
            (b"Users;\nname;zip\nAnn;1\n", "column 2 has a value here", Some(2)),
            (b"Users\nname;zip\nAnn;1\n", "the first row has one column", None),
            (b"a,b;c\n1,2;3\n", "both ',' and ';'", None),
            (b"a,a\n1,2\n", "names `a` twice", Some(1)),
            (b"a,b\n", "no rows", None),
            (b"name,city\n\"Anna,Oslo\nBo,Rome\n", "is never closed", Some(2)),
            (b"name,city\nAl,Ulm\n\"Anna,Oslo\n\"Bo\",Rome\n", "is closed before the end of the cell", Some(3)),
            (b"[{\"a\": 1}, {\"a\": 2}]", "is JSON", None),
            (b"name\nZo\xeb\n", "not UTF-8", None),
        ] {
            let error = decode(bytes, from_csv).unwrap_err();
            assert!(error.message.contains(cause), "{error}");
            assert_eq!(error.line, line, "{error}");
        }
        assert_eq!(decode(b"{\"a\": 1}", from_json).unwrap_err().message, "the data file is not a list of objects");
    }

    #[test]
    fn short_rows_under_a_wide_header_cannot_fill_the_memory() {
        let header: Vec<_> = (0..5000).map(|column| format!("c{column}")).collect();
        let error = from_csv(&(header.join(",") + &"\na".repeat(1000))).unwrap_err();
        assert_eq!(error.message, "the first 405 rows of 5000 columns take more than 256 MiB");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn written_rows_read_back(cells in prop::collection::vec("é[a,;\t\"\n ]{0,5}z", 2), separator in prop::sample::select(&SEPARATORS[..])) {
            let mut writer = csv::WriterBuilder::new().delimiter(separator as u8).from_writer(Vec::new());
            writer.write_record(["a", "b"]).and_then(|()| writer.write_record(&cells)).unwrap();
            let rows = decode(&writer.into_inner().unwrap(), from_csv).unwrap();
            prop_assert_eq!(json!(rows), json!([{"a": cells[0], "b": cells[1]}]));
        }

        #[test]
        fn no_text_panics(text in "[aé,;\t\"\r\n ]{0,24}") {
            prop_assert!(decode(text.as_bytes(), from_csv).map_or_else(|error| error.code == Code::ParseError, |rows| !rows.is_empty()));
        }
    }
}
