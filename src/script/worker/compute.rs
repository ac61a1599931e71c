//! Computes what QuickJS lacks: random bytes, text decoding and ordering, hashes and signatures.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use icu_collator::Collator;

use super::keys::{Key, hash_of, hmac, script_error};
use crate::error::Result;
use crate::script::protocol::{NativeCall, NativeResult, Signing, from_base64};

/// Browsers have the same limit on `crypto.getRandomValues`.
const MAX_RANDOM_BYTES: usize = 65_536;

/// Takes a [`NativeCall`] and returns a [`NativeResult`], both as JSON.
pub fn answer(call: &str) -> String {
    let result = serde_json::from_str(call).map_err(script_error).and_then(compute);
    let result = result.unwrap_or_else(|error| NativeResult::Error((&error).into()));
    serde_json::to_string(&result).unwrap_or_default()
}

fn compute(call: NativeCall) -> Result<NativeResult> {
    Ok(match call {
        NativeCall::RandomBytes(count) if count > MAX_RANDOM_BYTES => {
            return Err(script_error(format!("at most {MAX_RANDOM_BYTES} random bytes can be had at once")));
        }
        NativeCall::RandomBytes(count) => NativeResult::RandomBytes(rand::random_iter().take(count).collect()),
        NativeCall::Decode { label, data, fatal, keep_bom } => decode(&label, &from_base64(&data)?, fatal, keep_bom)?,
        NativeCall::Hmac { key, hash, data } => {
            NativeResult::Hmac(BASE64_STANDARD.encode(hmac(hash, &from_base64(&key)?, &from_base64(&data)?)?))
        }
        NativeCall::Digest { hash, key, data } => {
            let digest = match key {
                Some(key) => hmac(hash, &key.into_vec(), &data.into_vec())?,
                None => hash_of(hash, &data.into_vec())?,
            };
            NativeResult::Digest(digest.as_chunks().0.iter().copied().map(i32::from_be_bytes).collect())
        }
        NativeCall::Compare(one, other) => {
            let collator = Collator::try_new(Default::default(), Default::default()).map_err(script_error)?;
            NativeResult::Compare(collator.compare(&one, &other) as i8)
        }
        NativeCall::KeyInfo(pem) => NativeResult::KeyInfo(Key::from_pem(&pem)?.describe()?),
        NativeCall::Sign(Signing { key, hash, pss, data }) => {
            let signature = Key::from_pem(&key)?.sign(hash, pss, &from_base64(&data)?)?;
            NativeResult::Sign(BASE64_STANDARD.encode(signature))
        }
        NativeCall::Verify(Signing { key, hash, pss, data }, signature) => {
            let signature = from_base64(&signature).unwrap_or_default();
            NativeResult::Verify(Key::from_pem(&key)?.verify(hash, pss, &from_base64(&data)?, &signature))
        }
    })
}

fn decode(label: &str, bytes: &[u8], fatal: bool, keep_bom: bool) -> Result<NativeResult> {
    let encoding =
        Encoding::for_label(label.as_bytes()).ok_or_else(|| script_error(format!("there is no encoding `{label}`")))?;
    let (text, is_malformed) =
        if keep_bom { encoding.decode_without_bom_handling(bytes) } else { encoding.decode_with_bom_removal(bytes) };
    if fatal && is_malformed {
        return Err(script_error(format!("the data is not valid {}", encoding.name())));
    }
    Ok(NativeResult::Decode { encoding: encoding.name().to_lowercase(), text: text.into_owned() })
}
