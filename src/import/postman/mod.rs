//! Reads a Postman collection of the format 2.0 or 2.1, or an exported environment.

mod auth;
mod request;
mod script;
mod variables;

use serde_json::Value;

use self::script::Setting;
use super::Tally;
use super::loose::{Loose, first_filled};
use super::outline::{Folder, Outline};
use super::parts;
use super::warnings::Warnings;
use crate::error::Result;
use crate::model::limits::SCRIPT_BYTES;
use crate::model::{BodyMode, Inherited, Request, RequestKind, RequestSpec, Scripts, Vars};

/// The settings that are carried over, or that say what Bruno does anyway.
const KNOWN_SETTINGS: [&str; 6] = [
    "followRedirects",
    "maxRedirects",
    "followAuthorizationHeader",
    "disabledSystemHeaders",
    "disableBodyPruning",
    "disableUrlEncoding",
];

struct Reader<'a> {
    is_nested: bool,
    tally: Tally,
    warnings: &'a mut Warnings,
}

/// `is_nested` says that it goes into an existing collection.
pub fn read(mut export: Value, is_nested: bool, warnings: &mut Warnings) -> Result<Outline> {
    variables::adapt_placeholders(&mut export, warnings);
    if !export["item"].is_array() {
        if export["_postman_variable_scope"] == "globals" {
            warnings.add("Postman's globals became an environment, where a script's `pm.globals` does not look");
        }
        let environments = vec![variables::environment(&export, warnings)];
        return Ok(Outline { environments, ..Outline::default() });
    }
    let mut reader = Reader { is_nested, tally: Tally::default(), warnings };
    let mut top = reader.folder(&export, export["info"].text("name"), &Value::Null)?;
    top.docs = description(&export["info"]).to_owned();
    Ok(Outline { top, is_one_unit: true, runs_outer_scripts_first: true, ..Outline::default() })
}

impl Reader<'_> {
    fn folder(&mut self, group: &Value, name: &str, outer_settings: &Value) -> Result<Folder> {
        self.warnings.enter(name);
        let (shared, docs) = (self.handed_down(group, &group["auth"]), description(group).to_owned());
        self.tally.count(&shared)?;
        let mut folder = Folder { shared, docs, ..Folder::named(name) };
        let settings = settings_of(group, outer_settings);
        for item in group.list("item") {
            let name = item["name"].spelled();
            if item["item"].is_array() {
                self.keep_order(&mut folder);
                folder.folders.push(self.folder(item, &name, &settings)?);
            } else if item["request"].is_object() || item["request"].is_string() {
                folder.requests.push(self.request(item, &name, &settings_of(item, &settings))?);
            } else {
                self.warnings.add_for(&name, "an item that is neither a request nor a folder is left out");
            }
        }
        Ok(folder)
    }

    /// Bruno runs folders before requests, so the requests so far get a folder before the next one.
    fn keep_order(&mut self, folder: &mut Folder) {
        let requests = std::mem::take(&mut folder.requests);
        if let Some(name) = requests.first().map(|first| first.name.clone()) {
            self.warnings
                .add_for(&name, "requests that come before a folder got one of their own, to run in their order");
            folder.folders.push(Folder { requests, ..Folder::named(&name) });
        }
    }

    fn request(&mut self, item: &Value, name: &str, settings: &Value) -> Result<Request> {
        self.warnings.enter(name);
        let given = &item["request"];
        let Inherited { auth, vars, script, tests, .. } = self.handed_down(item, &given["auth"]);
        let docs = first_filled([description(given), description(item)]).to_owned();
        let mut spec = RequestSpec { auth, vars, script, tests, docs, ..request::read(given, self.warnings) };
        let drops_body = matches!(spec.method.as_str(), "GET" | "HEAD") && !settings.is_on("disableBodyPruning");
        if drops_body && std::mem::take(&mut spec.body).mode != BodyMode::None {
            self.warnings.add("the body of a GET or HEAD, which Postman does not send, is left out");
        }
        for key in ["proxy", "certificate"].into_iter().filter(|key| given[key].fields().next().is_some()) {
            self.warnings.add(format!("a request's `{key}` is not carried over"));
        }
        let kind = if spec.body.mode == BodyMode::Graphql { RequestKind::Graphql } else { RequestKind::Http };
        let mut request = Request { kind, ..parts::request(name, spec) };
        self.apply(settings, &mut request);
        self.tally.count(&request)?;
        for saved in item.list("response") {
            let example = request::example(saved, given);
            self.tally.count(&example)?;
            request.examples.push(example);
        }
        Ok(request)
    }

    fn apply(&mut self, settings: &Value, request: &mut Request) {
        const POSTMAN_REDIRECTS: u64 = 10;
        request.settings.follow_redirects = settings["followRedirects"].as_bool();
        request.settings.max_redirects = settings["maxRedirects"].as_u64().or(Some(POSTMAN_REDIRECTS));
        request.settings.forward_authorization_header = Some(settings.is_on("followAuthorizationHeader"));
        // Postman also lists a header of its own that the user has replaced.
        let turned_off = settings["disabledSystemHeaders"].fields().filter(|(_, is_off)| **is_off == true);
        let omitted = turned_off.filter(|(name, _)| parts::header(&request.request.headers, name).is_none());
        request.settings.omit_headers = omitted.map(|(name, _)| name.to_owned()).collect();
        for (name, _) in settings.fields().filter(|(name, _)| !KNOWN_SETTINGS.contains(name)) {
            self.warnings.add(format!("the setting `{name}` is not carried over"));
        }
    }

    /// What a collection, a folder and a request all have.
    fn handed_down(&mut self, holder: &Value, auth: &Value) -> Inherited {
        Inherited {
            auth: auth::read(auth, self.warnings),
            vars: Vars { req: variables::read(holder.list("variable"), self.warnings), res: Vec::new() },
            script: Scripts { req: self.script(holder, "prerequest"), ..Scripts::default() },
            tests: self.script(holder, "test"),
            headers: Vec::new(),
        }
    }

    fn script(&mut self, holder: &Value, moment: &str) -> String {
        let mut lines = Vec::new();
        for event in holder.list("event").iter().filter(|event| event["listen"] == moment) {
            let script = &event["script"];
            if !is_enabled(event) || !script["src"].is_null() {
                self.warnings.add("a script that is disabled, or is loaded from a URL, is left out");
                continue;
            }
            lines.extend(script.list("exec").iter().chain([&script["exec"], script]).filter_map(Value::as_str));
        }
        let source = lines.join("\n").replace("\r\n", "\n");
        if source.len() > SCRIPT_BYTES {
            self.warnings.add(format!("a script of over {} MiB is left out", SCRIPT_BYTES >> 20));
            return String::new();
        }
        script::translate(&source, Setting { has_response: moment == "test", is_nested: self.is_nested }, self.warnings)
    }
}

/// Bounded, since every request inside has them all.
fn settings_of(item: &Value, outer: &Value) -> Value {
    const MOST_SETTINGS: usize = 32;
    let own = item["protocolProfileBehavior"].fields().take(MOST_SETTINGS);
    outer.fields().take(MOST_SETTINGS).chain(own).map(|(name, value)| (name, value.clone())).collect()
}

fn description(holder: &Value) -> &str {
    holder["description"].as_str().unwrap_or(holder["description"].text("content"))
}

fn is_enabled(row: &Value) -> bool {
    !row.is_on("disabled") && row["enabled"] != false
}
