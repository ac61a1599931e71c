//! What holds for any two versions of a description, tried on generated ones.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

const OPERATIONS: usize = 40;
const PLACES: [&str; 6] = ["query", "query", "header", "body", "body", "body"];
const PATHS: [&str; 5] = ["", "/{id}", "/{key}", "/all/{id}", "/{id}/toys/{toy}"];

/// One version of an operation.
#[derive(Debug)]
struct Shape {
    method: &'static str,
    path: &'static str,
    /// For each of [`PLACES`], this says whether the input is required, and which schema it has, unless it is absent.
    inputs: Vec<Option<(bool, usize)>>,
}

fn shapes(runner: &mut TestRunner) -> Vec<Shape> {
    let inputs = prop::collection::vec(prop::option::of((any::<bool>(), 0..4_usize)), PLACES.len());
    let shape = (prop::sample::select(&["post", "put"][..]), prop::sample::select(&PATHS[..]), inputs);
    let shape = shape.prop_map(|(method, path, inputs)| Shape { method, path, inputs });
    (0..OPERATIONS).map(|_| shape.new_tree(runner).unwrap().current()).collect()
}

fn description(shapes: &[Shape]) -> Value {
    let schemas = [
        json!({"type": "integer"}),
        json!({"type": "string", "example": "a b"}),
        json!({"enum": ["x", "y"]}),
        json!({"type": "array", "items": {"type": "boolean"}, "minItems": 2}),
    ];
    let path_item = |(number, shape): (usize, &Shape)| {
        let (mut parameters, mut properties, mut required) = (Vec::new(), json!({}), Vec::new());
        for (index, (place, input)) in PLACES.into_iter().zip(&shape.inputs).enumerate() {
            let (name, Some((is_required, schema))) = (format!("in{index}"), *input) else { continue };
            if place == "body" {
                properties[&name] = schemas[schema].clone();
                required.extend(is_required.then_some(name));
            } else {
                parameters.push(json!({"in": place, "name": name, "required": is_required, "schema": schemas[schema]}));
            }
        }
        let body = content(json!({"type": "object", "required": required, "properties": properties}));
        let operation = json!({"operationId": format!("r{number}"), "parameters": parameters, "requestBody": body});
        (format!("/r{number}{}", shape.path), json!({shape.method: operation}))
    };
    describe(shapes.iter().enumerate().map(path_item).collect())
}

/// Returns what a request sends, without the order of its rows and keys.
async fn sent(shop: &Imported, number: usize) -> impl PartialEq + std::fmt::Debug {
    let request = shop.request(&format!("r{number}")).await;
    let mut url = Vec::from_iter(request["url"].as_str().unwrap().split(['?', '&']).map(str::to_owned));
    url.sort();
    let body: Value = serde_json::from_str(request["body"]["json"].as_str().unwrap()).unwrap();
    (request["method"].clone(), url, rows(&request["params"]), rows(&request["headers"]), body)
}

#[tokio::test]
async fn a_sync_of_untouched_requests_gives_what_an_import_gives_and_then_nothing() {
    let mut runner = TestRunner::deterministic();
    for format in FORMATS {
        let (before, mut after) = (shapes(&mut runner), shapes(&mut runner));
        // A parameter that becomes optional stays enabled, unlike in an import.
        for (old, new) in before.iter().zip(&mut after).flat_map(|(old, new)| old.inputs.iter().zip(&mut new.inputs)) {
            if let (Some((true, _)), Some((is_required, _))) = (old, new) {
                *is_required = true;
            }
        }
        let (old, new) = (description(&before), description(&after));
        let (shop, fresh) = (Imported::from(&old, format).await, Imported::from(&new, format).await);
        let changes_nothing = async |description: &Value| {
            let (unchanged, synced) = (files(&shop.workspace), shop.sync(description).await);
            assert!(synced["changed"] == json!([]) && files(&shop.workspace) == unchanged, "{synced:#}");
        };

        changes_nothing(&old).await;
        shop.assert_reviews(&shop.sync(&new).await, &[]);
        for (number, shapes) in before.iter().zip(&after).enumerate() {
            assert_eq!(sent(&shop, number).await, sent(&fresh, number).await, "{shapes:?}");
        }
        changes_nothing(&new).await;
    }
}
