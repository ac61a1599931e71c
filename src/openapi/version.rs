//! The versions of OpenAPI that can be read.

use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::model::lenient::{LenientJson, first_non_blank};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Swagger2,
    V3_0,
    V3_1,
    V3_2,
}

impl Version {
    pub(super) fn of(root: &Value) -> Result<Self> {
        let (openapi, swagger) = (root["openapi"].to_plain_text(), root["swagger"].to_plain_text());
        let version = first_non_blank([openapi.as_str(), &swagger]);
        let mut numbers = version.split('.');
        match (numbers.next(), numbers.next()) {
            (Some("2"), _) => Ok(Self::Swagger2),
            (Some("3"), None | Some("0")) => Ok(Self::V3_0),
            (Some("3"), Some("1")) => Ok(Self::V3_1),
            (Some("3"), _) => Ok(Self::V3_2),
            _ if version.is_empty() => {
                Err(Error::new(Code::InvalidArgument, "the source is not an OpenAPI description")
                    .hint("a description has the key `openapi` or `swagger` at its top"))
            }
            _ => Err(Error::new(Code::InvalidArgument, format!("version `{version:.20}` of OpenAPI is not supported"))
                .hint("use OpenAPI 3.0 to 3.2, or Swagger 2.0")),
        }
    }
}
