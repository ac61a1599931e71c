//! Reads JSON that is nested more deeply than `serde_json` allows.
//!
//! A user's value may be as deep as that limit by itself, and an entry of the store adds several levels around it.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Result, Value};

/// The depth is not limited, so `json` must be something that a replica has written.
pub fn from_deep_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    match serde_json::from_slice(json) {
        Err(error) if error.is_syntax() => serde_json::from_value(parse_in_parts(serde_json::from_slice(json)?)?),
        outcome => outcome,
    }
}

/// Each part of a list or an object is parsed by itself, and so counts its levels from the start.
fn parse_in_parts(json: &RawValue) -> Result<Value> {
    let text = json.get();
    match serde_json::from_str(text) {
        Err(_) if text.starts_with('[') => {
            serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(parse_in_parts).collect()
        }
        Err(_) if text.starts_with('{') => {
            let fields: IndexMap<String, &RawValue> = serde_json::from_str(text)?;
            fields.into_iter().map(|(name, part)| Ok((name, parse_in_parts(part)?))).collect()
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_any_depth_reads_back_exactly() {
        for pairs in [0, 62, 63, 64, 100] {
            let core = r#"[1.10,123456789012345678901234567890123456789012,null,"\"["]"#;
            let text = format!("{}{core}{}", r#"{"z":1,"a":["#.repeat(pairs), "]}".repeat(pairs));
            assert_eq!(from_deep_json::<Value>(text.as_bytes()).unwrap().to_string(), text);
            assert!(from_deep_json::<Value>(&text.as_bytes()[1..]).is_err());
        }
    }
}
