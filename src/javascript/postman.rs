//! Reads the calls of a script that an import kept in Postman's API as the calls of Bruno's API that they lead to.

/// A path begins with this step if its object is the `pm` or `postman` that a kept script takes as a parameter.
const ROOT: &str = "(postman)";
const MODULE_START: &str = "// Postman's script API";

/// Returns whether `code` is the module that an import writes. It only does what the scripts ask of it.
pub fn is_postman_module(code: &str) -> bool {
    code.trim_start_matches('\u{feff}').starts_with(MODULE_START)
}

pub(super) fn path_of_parameter(name: &str) -> Option<Vec<String>> {
    matches!(name, "pm" | "postman").then(|| vec![ROOT.to_owned(), name.to_owned()])
}

/// Returns the name of Bruno's function for a path such as that of `pm.environment.set`.
pub(super) fn bruno_callee(path: &[String]) -> Option<String> {
    let path: Vec<_> = path.iter().map(String::as_str).collect();
    let (verb, scope) = match path[..] {
        [ROOT, "pm", "test"] => return Some("test".to_owned()),
        [ROOT, "pm", scope, verb] => (verb, scope),
        [ROOT, "postman", method] => {
            let method = method.strip_suffix("Variable")?;
            method.split_at(method.find(char::is_uppercase)?)
        }
        _ => return None,
    };
    let verb = match verb {
        "get" | "set" | "has" => verb,
        "unset" | "clear" => "delete",
        _ => return None,
    };
    let noun = match scope {
        "variables" | "iterationData" => "Var",
        "environment" | "Environment" => "EnvVar",
        "globals" | "Global" => "GlobalEnvVar",
        "collectionVariables" => "CollectionVar",
        _ => return None,
    };
    Some(format!("bru.{verb}{noun}"))
}

/// Returns whether a kept script takes Postman's old `tests` object, which records a test without a call.
pub(super) fn takes_tests_object(code: &str) -> bool {
    let parameters = code.split_once(".run(async ({").and_then(|(_, rest)| rest.split_once('}'));
    parameters.is_some_and(|(names, _)| names.split(',').any(|name| name.trim() == "tests"))
}
