use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const YML: Option<Format> = Some(Format::Yml);

fn environment(secret: &str) -> String {
    format!("name: dev\nvariables:\n  - name: region\n    value: north\n  - {secret}\n")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_keeps_its_lines(text in r#"(value: |secret: true|name: a|- |vars:secret|'''|-----BEGIN PRIVATE KEY-----|\*{8}|[\n\r :|"\[\]{é\u{feff}]){0,30}"#) {
        for environment in [None, YML, Some(Format::Bru)] {
            let masked = mask(&text, environment);
            prop_assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
            drop(unmask(&masked, &text, environment));
        }
    }
}

#[test]
fn one_damaged_character_does_not_show_a_secret() {
    let whole = environment("secret: true\n    name: key\n    value: hunter22");
    let mut showing = Vec::new();
    for at in 0..whole.find("hunter22").unwrap() {
        for damage in ["", "\t", "\n", " ", ":", "[", "\"", "-"] {
            for removed in [0, 1] {
                let text = [&whole[..at], damage, &whole[at + removed..]].concat();
                let is_broken = crate::format::yaml::parse_all(&text).is_err();
                if is_broken && text.contains("secret: true") && mask(&text, YML).contains("hunter22") {
                    showing.push(text);
                }
            }
        }
    }
    assert_eq!(showing, [""; 0]);
}

#[test]
fn a_value_that_would_spill_out_of_its_place_is_not_put_back() {
    let old = environment("secret: true\n    name: key\n    value: |\n      user: hunter22");
    let deeper = "variables:\n    - secret: true\n      name: key\n      value: ********\n";
    assert_eq!(
        unmask(deeper, &old, YML).unwrap_err().message,
        "the saved value of `key` does not fit where its mask stands"
    );
}

#[test]
fn a_secret_is_masked_in_any_layout_of_a_bru_file() {
    for vars in [
        "vars { token: hunter22\n}",
        "vars { token: hunter22 }",
        "vars {\nvars_key: hunter22\n}",
        "vars {\n  token: '''hunter22\nhunter22\n'''\n",
        "vars {\n  other: '''\n  token: hunter22\n",
    ] {
        let masked = mask(&format!("{vars}\nvars:secret [\n  token,\n  vars_key\n]\n"), Some(Format::Bru));
        assert!(masked.contains("********") && !masked.contains("hunter"), "{masked}");
    }
}

#[test]
fn naming_the_header_of_a_key_hides_nothing() {
    let hash = "da39a3ee5e6b4b0d3255bfef95601890afd80709";
    for text in [
        "// expects -----BEGIN PRIVATE KEY----- in PEM form\nsign();".to_owned(),
        "Keep -----BEGIN PRIVATE KEY----- and -----END PRIVATE KEY----- in it.".to_owned(),
        format!("pem.startsWith('-----BEGIN PRIVATE KEY-----');\nconst hash = '{hash}';"),
    ] {
        assert_eq!(mask(&text, None), text);
    }
}

#[test]
fn a_key_without_its_last_line_is_masked_up_to_the_text_after_it() {
    let text =
        format!("docs: |\n  -----BEGIN PRIVATE KEY-----\n  {}\n  YQ==\nsettings: {{}}\n", "bWFkZSB1cCBm".repeat(5));
    let masked = mask(&text, None);
    assert_eq!(masked, "docs: |\n  -----BEGIN PRIVATE KEY-----\n  ********\n  ********\nsettings: {}\n");
    assert_eq!(unmask(&masked, &text, None).unwrap(), text);
}
