use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::import::parts;
use crate::model::{AuthMode, Entry, RequestSpec};

/// The only file is `a.txt`, which has two lines.
const FILES: Files = Files(&|path| match path {
    "a.txt" => Ok("a=1\r\nb\n".to_owned()),
    _ => Err(Error::new(Code::NotFound, "there is no such file")),
});

fn split(text: &str) -> Vec<Vec<String>> {
    words::split(text, &mut Warnings::default()).unwrap()
}

fn one(command: &str) -> (RequestSpec, Vec<String>) {
    let mut warnings = Warnings::default();
    let mut requests = read(command, FILES, &mut warnings).unwrap().top.requests;
    assert_eq!(requests.len(), 1);
    (requests.remove(0).request, warnings.into_lines())
}

#[test]
fn bash_and_cmd_are_split_as_their_shells_do() {
    let cases: [(&str, &[&[&str]]); 7] = [
        ("curl 'a b' \\\n  -H 'it'\\''s' \"q\\\"\\x\" ''", &[&["curl", "a b", "-H", "it's", "q\"\\x", ""]]),
        (r"curl $'a\n\'\u0021\xc3\xa9\041\q'", &[&["curl", "a\n'!é!\\q"]]),
        (
            "curl a \\  \n b ;\n# no\ncurl c?x=1&y=2 && curl d",
            &[&["curl", "a", "b"], &["curl", "c?x=1&y=2"], &["curl", "d"]],
        ),
        ("curl \"$HOST/${ID}\" '$NO' $5", &[&["curl", "{{HOST}}/{{ID}}", "$NO", "$5"]]),
        (
            "curl ^\"a?b=1^&c=^%^20^\" ^\n  -d ^\"^{^\\^\"k^\\^\":^\n\n1^}^\" &\ncurl ^\"e^\"",
            &[&["curl", "a?b=1&c=%20", "-d", "{\"k\":\n1}"], &["curl", "e"]],
        ),
        ("curl \"a^b\" ^\n -d \"{\\\"it's\\\":1}\"", &[&["curl", "a^b", "-d", "{\"it's\":1}"]]),
        ("curl 'a' -d 'x ^\"y'", &[&["curl", "a", "-d", "x ^\"y"]]),
    ];
    for (text, expected) in cases {
        assert_eq!(split(text), expected, "{text}");
    }
}

#[test]
fn options_are_read_as_curl_reads_them() {
    let (spec, warnings) = one("curl -sSLXPATCH --frob 3 --retry 2 -uann:p:w https://h/p -HA:1 -b a=1 > out | jq .");
    assert_eq!((&*spec.method, &*spec.url), ("PATCH", "https://h/p"));
    assert_eq!(spec.headers, [Entry::new("A", "1"), Entry::new("Cookie", "a=1"), Entry::new("Accept", "*/*")]);
    assert_eq!(spec.auth, parts::login(&AuthMode::Basic, "ann".into(), "p:w".into()));
    for named in ["`--frob`", "`--retry`", "neither an option nor a URL", "`jq`"] {
        assert!(warnings.iter().any(|warning| warning.contains(named)), "{named} in {warnings:?}");
    }
    assert_eq!(one("curl h -A first -A last").0.headers[0], Entry::new("User-Agent", "last"));
    let (spec, _) = one("curl -G h/p?a=1 -d b=2 --data-urlencode 'c=x y&'");
    assert_eq!((&*spec.method, &*spec.url, spec.params.len()), ("GET", "h/p?a=1&b=2&c=x+y%26", 3));
}

#[test]
fn each_kind_of_data_gets_its_mode() {
    assert_eq!(
        one("curl h -d a=1 -d b=x+y").0.body,
        parts::form_body(vec![Entry::new("a", "1"), Entry::new("b", "x y")])
    );
    assert_eq!(one("curl h -d @a.txt").0.body, parts::form_body(vec![Entry::new("a", "1b")]));
    assert_eq!(one("curl h --json '{}'").0.body.json.as_deref(), Some("{}"));
    assert_eq!(one("curl h -d @a.bin").0.body, parts::file_body("a.bin", parts::FORM));
    assert_eq!(one("curl h --data-raw @a").0.body.text.as_deref(), Some("@a"));
    let copied = r#"curl h -H 'content-type: multipart/form-data; boundary=--B' --data-raw $'----B\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n----B\r\nContent-Disposition: form-data; name="f"; filename="p.png"\r\nContent-Type: image/png\r\n\r\n\r\n----B--\r\n'"#;
    assert_eq!(one(copied).0, one("curl h -F 'a=\"1\"' -F 'f=@p.png;type=image/png'").0);
}

#[test]
fn text_that_another_mode_would_change_is_saved_as_text() {
    for (options, text) in [
        ("-d a=1 -d 'b=x y'", "a=1&b=x y"),
        ("-d a=x%20y", "a=x%20y"),
        ("-d @a.txt -d c", "a=1b&c"),
        ("-d c --data-binary @a.txt", "c&a=1\r\nb\n"),
        ("--data-urlencode 'n@a.txt'", "n=a%3D1%0D%0Ab%0A"),
        ("--json '{/* c */}'", "{/* c */}"),
    ] {
        assert_eq!(one(&format!("curl h {options}")).0.body.text.as_deref(), Some(text), "{options}");
    }
}

#[test]
fn an_upload_names_its_file_and_has_no_type() {
    for (url, expected) in [("h", "h/a%20b"), ("http://h/d/?q=1", "http://h/d/a%20b?q=1"), ("h/name", "h/name")] {
        let (spec, _) = one(&format!("curl -T 'in/a b' '{url}'"));
        assert_eq!((&*spec.url, &*spec.script.req), (expected, "req.deleteHeader('content-type');"));
    }
}

#[test]
fn each_difference_from_curl_is_named() {
    for (options, named) in [
        ("h -L -X DELETE", "redirect"),
        ("h -X patch", "upper case"),
        ("'h/[1-3]'", "for each of its values"),
        ("'h/?q=\"a\"'", "percent-encoded"),
        ("h -F 'f=@a.txt;filename=b'", "file name"),
        ("h -F 'f=<missing'", "no such file"),
        ("h -d @missing", "line ends"),
        ("h -u ann", "password"),
        ("h -H 'A: é'", "Latin-1"),
        ("h -d $'\\xff'", "not UTF-8"),
        ("h -F a=1 -H 'Content-Type: application/json'", "own content type"),
        ("h -H \"A: `cat t`\"", "backticks"),
        ("h/$1", "`$1`"),
        ("h -H \"A: %TOKEN%\"", "`%NAME%`"),
        ("h -d '{{$guid}}'", "filled in"),
        (r"'h/a\b'", "sent as `/`"),
        ("h/a/%2E%2e/b", "as a dot"),
        ("h?q=é", "outside ASCII"),
        ("h -u a:b --aws-sigv4 aws:amz", "region"),
        ("h -e 'x;auto'", "`Referer`"),
    ] {
        let (_, warnings) = one(&format!("curl {options}"));
        assert!(matches!(&warnings[..], [warning] if warning.contains(named)), "{options}: {warnings:?}");
    }
    assert_eq!(one("curl -L 'h/\\[1-3\\]?a[]=%C3%A9b%2F' -d c").1, [""; 0]);
}

#[test]
fn a_broken_command_names_its_fault() {
    for (command, cause) in [
        ("curl 'h", "never closed"),
        ("curl h -H", "`-H` has no value"),
        ("curl -s", "0 URLs"),
        ("curl h\n-H a:1", "begins with the option"),
    ] {
        let error = read(command, FILES, &mut Warnings::default()).err().unwrap();
        assert!(error.message.contains(cause), "{command}: {error:?}");
    }
}

fn quoted_for_cmd(word: &str) -> String {
    let mut backslashes = 0;
    let mut text = String::new();
    for letter in word.chars() {
        text += &if letter == '"' { "\\".repeat(backslashes + 1) } else { String::new() };
        text.push(letter);
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
    }
    let escape = |letter| match letter {
        '\n' => "^\n\n".to_owned(),
        'a'..='z' | ' ' => letter.to_string(),
        _ => format!("^{letter}"),
    };
    format!("\"{text}{}\"", "\\".repeat(backslashes)).chars().map(escape).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn quoted_words_come_back(words in prop::collection::vec("[a-c '\"\\\\^$&;|#%\né{}]{0,12}", 1..5)) {
        type Quote = fn(&str) -> String;
        let quotings: [(Quote, &str); 3] = [
            (|word| format!("'{}'", word.replace('\'', "'\\''")), " \\\n "),
            (|word| format!("$'{}'", word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>()), " "),
            (quoted_for_cmd, " ^\n "),
        ];
        for (quote, between) in quotings {
            let text = format!("curl {}", words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(between));
            prop_assert_eq!(&split(&text)[0][1..], &words[..], "{}", text);
        }
    }

    #[test]
    fn any_text_is_read_or_refused(text in "curl (h|-[dFHGuT:]|--json|[ '\"\\\\^$&;={}@<,/\né]|\\$'|\\\\[xu0]){0,24}") {
        let outcome = read(&text, FILES, &mut Warnings::default());
        prop_assert!(outcome.err().is_none_or(|error| error.code == Code::ParseError));
    }
}

#[test]
fn a_range_is_a_header_only_without_a_body() {
    let (download, warnings) = one("curl -r 0-5 http://a.test");
    assert_eq!((parts::header(&download.headers, "range"), warnings.len()), (Some("bytes=0-5"), 0));

    let (upload, warnings) = one("curl -r 0-5 -d a=1 http://a.test");
    assert_eq!(parts::header(&upload.headers, "range"), None);
    assert!(warnings[0].contains("`Content-Range`"), "{warnings:?}");
}
