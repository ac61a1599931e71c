//! Converts path, query, header and cookie parameters. Optional ones get a value but are disabled.

use indexmap::IndexMap;
use percent_encoding::utf8_percent_encode;
use serde_json::Value;

use super::reader::Reader;
use super::sample::example_value;
use crate::import::parts::{self, non_blank, one_line, placeholder, variable_name};
use crate::model::lenient::LenientJson;
use crate::model::{Entry, MediaType, ParamKind, RequestSpec, Variable};
use crate::model::{UNRESERVED, shortened_to_chars};
use crate::openapi::{Operation, Parameter, ParameterLocation, Schema, Style, fill_template};
use crate::variables::placeholders;

const DESCRIPTION_CHARS: usize = 300;

/// Converts a path template. A whole segment becomes a path param. Bruno has none for part of a segment, so that
/// becomes a variable.
pub fn read_path<'a>(reader: &mut Reader<'a>, operation: &'a Operation, spec: &mut RequestSpec) -> String {
    let description = reader.description;
    let parameters: IndexMap<_, _> =
        operation.parameters_in(ParameterLocation::Path).map(|found| (found.name.as_str(), found)).collect();
    let (mut path_params, mut variables) = (IndexMap::new(), IndexMap::new());
    let mut route = String::new();
    let path = operation.path.split('#').next().unwrap_or_default();
    for segment in path.strip_prefix('/').unwrap_or(path).split('/') {
        route.push('/');
        route += &fill_template(segment, |name| {
            let parameter = parameters.get(name);
            let value = parameter.map_or_else(|| "1".to_owned(), |parameter| path_value(reader, parameter));
            let parameter = parameter.map_or(&Value::Null, |parameter| description.at(&parameter.pointer));
            let (is_whole, name) = (segment.len() == name.len() + 2, variable_name(name));
            if is_whole {
                path_params.insert(name.clone(), described(Entry::new(&name, value), parameter));
                return format!(":{name}");
            }
            variables.insert(name.clone(), Variable::new(&name, value.into()));
            placeholder(&name)
        });
    }
    spec.vars.req.extend(variables.into_values());
    spec.params.extend(path_params.into_values().map(|row| parts::param(row, ParamKind::Path)));
    spec.params.extend(parts::query_of(&route));
    route.split('?').next().unwrap_or_default().to_owned()
}

fn path_value<'a>(reader: &mut Reader<'a>, parameter: &'a Parameter) -> String {
    let value =
        parameter_value(reader, parameter).map(|value| joined(&value, ",", encoded)).filter(|text| !text.is_empty());
    let value = value.unwrap_or_else(|| "1".to_owned());
    match reader.description.at(&parameter.pointer).text("style") {
        "label" => format!(".{value}"),
        "matrix" => format!(";{}={value}", encoded(&parameter.name)),
        _ => value,
    }
}

pub fn add_parameters<'a>(reader: &mut Reader<'a>, operation: &'a Operation, spec: &mut RequestSpec) {
    for parameter in &operation.parameters {
        if matches!(parameter.location, ParameterLocation::Path | ParameterLocation::FormData) {
            continue;
        }
        let (name, owner) = (&parameter.name, reader.description.at(&parameter.pointer));
        let value = parameter_value(reader, parameter).unwrap_or_default();
        let row = |row: Entry| described(Entry { enabled: parameter.is_required, ..row }, owner);
        let query_row = |pair| parts::param(row(pair), ParamKind::Query);
        let plain = || one_line(&joined(&value, ",", str::to_owned));
        match parameter.location {
            ParameterLocation::Query => {
                spec.params.extend(pairs(name, &value, parameter.style, encoded).into_iter().map(query_row))
            }
            ParameterLocation::Querystring => {
                spec.params.extend(whole_query(reader, parameter, &value).into_iter().map(query_row))
            }
            ParameterLocation::Cookie => spec.headers.push(row(Entry::new("Cookie", format!("{name}={}", plain())))),
            // The body sets the content type.
            _ if name.eq_ignore_ascii_case("content-type") => {}
            _ if name.eq_ignore_ascii_case("accept") && value == "string" => {}
            _ => spec.headers.push(row(Entry::new(name, warn_of_placeholders(reader, plain())))),
        }
    }
}

/// Returns the pairs of a parameter that stands for the whole query.
fn whole_query(reader: &mut Reader, parameter: &Parameter, value: &Value) -> Vec<Entry> {
    let form = parameter.content.as_ref().filter(|media| MediaType::parse(&media.media_type).is_form());
    let Some(form) = form else {
        reader.warnings.add("a parameter `in: querystring` is carried over only as a form, so write the query by hand");
        return Vec::new();
    };
    if let Some(text) = value.as_str() {
        let decoded = url::form_urlencoded::parse(text.as_bytes());
        return decoded.map(|(name, value)| Entry::new(encoded(&name), encoded(&value))).collect();
    }
    let (encoding, version) = (&reader.description.at(&form.pointer)["encoding"], reader.description.version);
    value.fields().flat_map(|(name, field)| pairs(name, field, Style::of(&encoding[name], version), encoded)).collect()
}

pub fn parameter_value<'a>(reader: &mut Reader<'a>, parameter: &'a Parameter) -> Option<Value> {
    let description = reader.description;
    let (owner, schema) = (description.at(&parameter.pointer), Schema::at(description, parameter.schema.as_ref()));
    let Some(media) = &parameter.content else { return example_value(reader, owner, &schema) };
    let has_example = owner.get("example").or(owner.get("examples")).is_some();
    let value = example_value(reader, if has_example { owner } else { description.at(&media.pointer) }, &schema)?;
    Some(if MediaType::parse(&media.media_type).mentions_json() { value.to_string().into() } else { value })
}

/// Warns if an example holds a placeholder, because Bruno has no way to escape one.
pub fn warn_of_placeholders(reader: &mut Reader, text: String) -> String {
    if placeholders(&text).next().is_some() {
        reader.warnings.add("an example holds `{{…}}`, which a run fills in as a variable");
    }
    text
}

pub fn pairs(name: &str, value: &Value, style: Style, escape: fn(&str) -> String) -> Vec<Entry> {
    let pair = |name: &str, value: &Value| Entry::new(escape(name), escape(&value.to_plain_text()));
    let deeper = |key: &str, value| pairs(&format!("{name}[{key}]"), value, style, escape);
    match (value, style) {
        (_, Style::Joined(separator)) => {
            let separator = if separator == "," { separator.to_owned() } else { escape(separator) };
            vec![Entry::new(escape(name), joined(value, &separator, escape))]
        }
        (Value::Array(items), Style::Repeated) => items.iter().map(|item| pair(name, item)).collect(),
        (Value::Object(_), Style::Repeated) => value.fields().map(|(key, field)| pair(key, field)).collect(),
        (Value::Array(items), _) => {
            items.iter().zip(0..).flat_map(|(item, at)| deeper(&format!("{at}"), item)).collect()
        }
        (Value::Object(_), _) => value.fields().flat_map(|(key, field)| deeper(key, field)).collect(),
        _ => vec![pair(name, value)],
    }
}

fn joined(value: &Value, separator: &str, escape: fn(&str) -> String) -> String {
    let words = match value {
        Value::Array(items) => items.iter().map(LenientJson::to_plain_text).collect(),
        Value::Object(_) => value.fields().flat_map(|(key, field)| [key.to_owned(), field.to_plain_text()]).collect(),
        scalar => vec![scalar.to_plain_text()],
    };
    words.iter().map(|word| escape(word)).collect::<Vec<_>>().join(separator)
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, UNRESERVED).to_string()
}

pub fn described(row: Entry, owner: &Value) -> Entry {
    Entry {
        description: non_blank(&one_line(&shortened_to_chars(owner.text("description"), DESCRIPTION_CHARS))),
        ..row
    }
}
