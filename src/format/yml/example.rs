//! The `examples` of an HTTP request.

use super::reader::Fields;
use super::{body, entries};
use crate::model::{Example, ExampleBody, ExampleRequest, ExampleResponse, RequestKind};

const UNTITLED: &str = "Untitled Example";

pub fn read(example: &Fields) -> Option<Example> {
    Some(Example {
        name: example.get("name").text().unwrap_or_else(|| UNTITLED.into()),
        description: example.description(),
        kind: RequestKind::Http,
        request: example.get("request").map(read_request).unwrap_or_default(),
        response: example.get("response").map(read_response),
    })
}

fn read_request(request: &Fields) -> ExampleRequest {
    ExampleRequest {
        method: request.get("method").text().unwrap_or_else(|| "GET".into()),
        url: request.get("url").string(),
        params: entries::read_params(request.get("params")),
        headers: entries::read_headers(request.get("headers")),
        body: body::read(request.get("body")),
    }
}

fn read_response(response: &Fields) -> ExampleResponse {
    ExampleResponse {
        status: response.get("status").string().trim().parse().ok(),
        status_text: response.get("statusText").filled(),
        headers: entries::read_headers(response.get("headers")),
        body: response.get("body").map(|body| ExampleBody {
            kind: body.get("type").filled().unwrap_or_else(|| "text".into()),
            content: body.get("data").content(),
        }),
    }
}
