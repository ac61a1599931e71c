//! The tools, by subject. Each file has a `tools()` list, and the handlers that it names.

mod address;
mod authorize;
mod bruno_mcp;
mod bulk;
mod check;
mod collections;
mod environments;
mod files;
mod find;
mod folders;
mod import;
mod introspect;
mod requests;
mod runs;
mod search;
mod status;
mod tabs;

use super::Tool;

/// Returns every tool of every toolset. Clients see them in this order, except that those which write come last.
pub fn all() -> Vec<Tool> {
    let mut all = Vec::new();
    all.extend(find::tools());
    all.extend(runs::tools());
    all.extend(runs::stored::tools());
    all.extend(authorize::tools());
    all.extend(introspect::tools());
    all.extend(check::tools());
    all.extend(search::tools());
    all.extend(status::tools());
    all.extend(bruno_mcp::tools());
    all.extend(requests::tools());
    all.extend(bulk::tools());
    all.extend(files::tools());
    all.extend(environments::tools());
    all.extend(folders::tools());
    all.extend(collections::tools());
    all.extend(import::tools());
    all
}
