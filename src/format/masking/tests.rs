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
