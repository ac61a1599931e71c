//! The lists that the import shares with the module that runs Postman's scripts.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

type Names<'a> = Vec<&'a str>;

/// `js/test/postman.test.js` checks that the module has what these lists say.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Api<'a> {
    /// The names of the module's own variables begin with this.
    pub reserved_prefix: &'a str,
    pub members_of_pm: Names<'a>,
    pub globals_of_every_script: Names<'a>,
    pub globals_of_the_response: Names<'a>,
    pub global_tools: Names<'a>,
    /// Our sandboxes have these globals.
    pub globals_that_newman_lacks: Names<'a>,
    pub console_methods: Names<'a>,
    /// The module adds these methods to JavaScript's own types, as Postman does.
    pub added_methods: Names<'a>,
    pub modules_everywhere: Names<'a>,
    pub modules_not_in_brunos_safe_mode: Names<'a>,
    /// Postman sends no body with these methods, unless `disableBodyPruning` is on.
    pub methods_without_body: Names<'a>,
    /// Maps the language of a raw body to its content type.
    pub raw_types: HashMap<&'a str, &'a str>,
}

pub static API: LazyLock<Api<'static>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../js/src/postman/api.json")).expect("api.json matches `Api`")
});

/// Returns the name of one of the module's own variables.
pub fn reserved(name: &str) -> String {
    [API.reserved_prefix, name].concat()
}

#[test]
fn the_runner_guards_the_variable_in_which_the_module_keeps_code() {
    assert_eq!(reserved("globals"), crate::script::POSTMAN_CODE_VARIABLE);
}
