//! Serialises a body as base64, because JSON would otherwise write each byte as a number.

use base64::display::Base64Display;
use base64::prelude::*;
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serializer};
use serde_with::{DeserializeAs, SerializeAs};

pub struct Base64;

impl SerializeAs<Bytes> for Base64 {
    fn serialize_as<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Base64Display::new(bytes, &BASE64_STANDARD))
    }
}

impl<'de> DeserializeAs<'de, Bytes> for Base64 {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(Bytes::from).map_err(serde::de::Error::custom)
    }
}
