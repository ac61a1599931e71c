//! Messages as JSON in the manner of protobuf.js, which Bruno uses, and not the canonical mapping.

mod census;
mod reply;
mod request;
mod well_known;

use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
use prost_reflect::FieldDescriptor;

pub use self::reply::{default_of, from_wire};
pub use self::request::to_message;

/// As in the proto file, but protobuf.js has its own copy of `Value`, in camel case.
pub fn name_of(field: &FieldDescriptor) -> &str {
    if field.parent_message().full_name() == well_known::VALUE { field.json_name() } else { field.name() }
}

/// The key and the value of a field that is a map.
pub fn map_fields(field: &FieldDescriptor) -> Option<(FieldDescriptor, FieldDescriptor)> {
    let kind = field.kind();
    let entry = kind.as_message().filter(|_| field.is_map())?;
    entry.get_field(1).zip(entry.get_field(2))
}

/// In either alphabet, padded or not.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const ANY_PADDING: GeneralPurposeConfig =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&STANDARD, ANY_PADDING).decode(text.trim().replace('-', "+").replace('_', "/")).ok()
}
