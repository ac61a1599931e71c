//! Warns of changed servers. A sync leaves each `baseUrl` alone, because it decides where credentials are sent.

use crate::import::openapi::base_url;
use crate::import::warnings::Warnings;
use crate::model::lenient::LenientJson;
use crate::openapi::diff::Pairing;
use crate::openapi::{Description, Server};

pub fn warn_of_changes(old: &Description, new: &Description, pairing: &Pairing, warnings: &mut Warnings) {
    if !has_same_implied_servers(old, new) {
        for server in new.servers.iter().filter(|server| !is_among(server, &old.servers)) {
            warnings.add_for(&base_url(server), "the description has a new server; a sync does not change `baseUrl`");
        }
    }
    for [before, after] in pairing.pairs(&old.operations, &new.operations) {
        let has_moved = match (before.servers.first(), after.servers.first()) {
            (None, None) => false,
            (Some(own), None) => !is_among(own, &new.servers),
            (None, Some(own)) => !is_among(own, &old.servers),
            (Some(own), Some(_)) => !is_among(own, &after.servers),
        };
        if has_moved {
            warnings.add_for(&after.name(), "an operation has another server; a sync does not change its `baseUrl`");
        }
    }
}

/// Without `servers`, a server's URL depends on where the description was read from, which is no change to the API.
fn has_same_implied_servers(old: &Description, new: &Description) -> bool {
    let (old, new) = (old.root(), new.root());
    old.list("servers").is_empty()
        && new.list("servers").is_empty()
        && ["host", "basePath", "schemes"].iter().all(|key| old[key] == new[key])
}

fn is_among(server: &Server, others: &[Server]) -> bool {
    others.iter().any(|other| other.url.trim_end_matches('/') == server.url.trim_end_matches('/'))
}
