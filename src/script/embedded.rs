//! The JavaScript that `build.rs` bundled.

type Bundles = &'static [(&'static str, &'static [u8])];

static BYTECODE: Bundles = include!(concat!(env!("OUT_DIR"), "/bytecode.rs"));
static SOURCES: Bundles = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The main script of a developer worker.
pub static NODE_WORKER: &str = include_str!(concat!(env!("OUT_DIR"), "/js/dist/node-worker.js"));

/// The module that gives the scripts of an imported Postman collection their API.
pub static POSTMAN_MODULE: &str = include_str!(concat!(env!("OUT_DIR"), "/js/dist/postman.js"));
/// That module keeps the helpers that scripts share in this runtime variable, and runs them in later phases.
pub const POSTMAN_CODE_VARIABLE: &str = "postman-api.globals";

/// The licences of the npm packages inside this binary.
pub static LICENSES: &str = include_str!(concat!(env!("OUT_DIR"), "/js/dist/licenses.txt"));

/// Returns the script API or a library, compiled for QuickJS.
pub fn bytecode(name: &str) -> Option<&'static [u8]> {
    find(BYTECODE, name)
}

/// Returns the same name with a static lifetime, if a safe worker has such a library.
pub fn library_name(name: &str) -> Option<&'static str> {
    BYTECODE.iter().map(|(known, _)| *known).find(|known| *known == name)
}

/// Returns the source of the script API or of a library, for Node.
pub fn source(name: &str) -> Option<&'static [u8]> {
    find(SOURCES, name)
}

fn find(bundles: Bundles, name: &str) -> Option<&'static [u8]> {
    bundles.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}
