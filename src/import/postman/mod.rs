//! Reads a Postman collection in format 2.0 or 2.1, or an exported environment.

mod auth;
mod fields;
mod request;
mod script;
mod variables;

use serde_json::{Value, json};

use self::fields::description;
use self::script::{Converter, Event, Place, scripts_of};
use super::lenient::{LenientJson, first_non_blank};
use super::outline::{Folder, Outline};
use super::parts;
use super::size_limit::SizeLimit;
use super::warnings::Warnings;
use crate::error::Result;
use crate::model::limits::SCRIPT_BYTES;
use crate::model::{BodyMode, Inherited, Request, RequestKind, RequestSpec, Scripts, Variable, Vars};

/// These settings are carried over or describe what Bruno does anyway, so they get no warning.
const KNOWN_SETTINGS: [&str; 6] = [
    "followRedirects",
    "maxRedirects",
    "followAuthorizationHeader",
    "disabledSystemHeaders",
    "disableBodyPruning",
    "disableUrlEncoding",
];

struct Reader<'a> {
    scripts: Converter,
    /// These are the names of the collection and of the folders around the item that is being read.
    path: Vec<String>,
    size_limit: SizeLimit,
    warnings: &'a mut Warnings,
}

/// Reads an export. `is_nested` is true if it is imported into an existing collection.
pub fn read(mut export: Value, is_nested: bool, warnings: &mut Warnings) -> Result<Outline> {
    variables::adapt_placeholders(&mut export, warnings);
    if !export["item"].is_array() {
        if export["_postman_variable_scope"] == "globals" {
            warnings.add("Postman's globals became an environment, where a script's `pm.globals` does not look");
        }
        let environments = vec![variables::environment(&export, warnings)];
        return Ok(Outline { environments, ..Outline::default() });
    }
    let scripts = Converter::new(&export, is_nested);
    let mut reader = Reader { scripts, path: Vec::new(), size_limit: SizeLimit::default(), warnings };
    let mut top = reader.folder(&export, export["info"].text("name"), &Value::Null)?;
    top.docs = description(&export["info"]).to_owned();
    let support_file = reader.scripts.finish();
    Ok(Outline { top, support_file, needs_own_folder: true, runs_outer_scripts_first: true, ..Outline::default() })
}

impl Reader<'_> {
    fn folder(&mut self, group: &Value, name: &str, outer_settings: &Value) -> Result<Folder> {
        self.warnings.enter(name);
        let (shared, docs) = (self.shared_parts(group, name, &group["auth"]), description(group).to_owned());
        self.size_limit.charge(&shared)?;
        let mut folder = Folder { shared, docs, ..Folder::named(name) };
        let settings = settings_of(group, outer_settings);
        self.path.push(name.to_owned());
        for item in group.list("item") {
            let name = item["name"].to_plain_text();
            if item["item"].is_array() {
                self.keep_order(&mut folder);
                folder.folders.push(self.folder(item, &name, &settings)?);
            } else if item["request"].is_object() || item["request"].is_string() {
                folder.requests.push(self.request(item, &name, &settings_of(item, &settings))?);
            } else {
                self.warnings.add_for(&name, "an item that is neither a request nor a folder is left out");
            }
        }
        self.path.pop();
        Ok(folder)
    }

    /// Moves the requests read so far into a folder of their own, because Bruno runs folders before requests.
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
        let Inherited { auth, vars, script, tests, .. } = self.shared_parts(item, name, &given["auth"]);
        let docs = first_non_blank([description(given), description(item)]).to_owned();
        let mut spec = RequestSpec { auth, vars, script, tests, docs, ..request::read(given, self.warnings) };
        let drops_body = matches!(spec.method.as_str(), "GET" | "HEAD") && !settings.is_on("disableBodyPruning");
        if drops_body && std::mem::take(&mut spec.body).mode != BodyMode::None {
            self.warnings.add("the body of a GET or HEAD, which Postman does not send, is left out");
        }
        for key in ["proxy", "certificate"].into_iter().filter(|key| given[key].fields().next().is_some()) {
            self.warnings.add(format!("a request's `{key}` is not carried over"));
        }
        self.add_support(&mut spec, name);
        let kind = if spec.body.mode == BodyMode::Graphql { RequestKind::Graphql } else { RequestKind::Http };
        let mut request = Request { kind, ..parts::request(name, spec) };
        self.apply_settings(settings, &mut request);
        self.size_limit.charge(&request)?;
        for saved in item.list("response") {
            let example = request::example(saved, given);
            self.size_limit.charge(&example)?;
            request.examples.push(example);
        }
        Ok(request)
    }

    /// Gives a request what it needs from the module, or what the module needs to know about it.
    fn add_support(&mut self, spec: &mut RequestSpec, name: &str) {
        if variables::needs_module(spec, self.scripts.survey.has_non_ascii_script) {
            spec.script.req = [spec.script.req.as_str(), &self.scripts.fill_request()].join("\n").trim().to_owned();
        }
        if self.scripts.survey.reads_location {
            let location: Vec<_> = self.path.iter().map(String::as_str).chain([name]).collect();
            spec.vars.req.push(Variable::new(variables::LOCATION, json!(location).to_string().into()));
        }
    }

    fn apply_settings(&mut self, settings: &Value, request: &mut Request) {
        const POSTMAN_REDIRECTS: u64 = 10;
        request.settings.follow_redirects = settings["followRedirects"].as_bool();
        request.settings.max_redirects = settings["maxRedirects"].as_u64().or(Some(POSTMAN_REDIRECTS));
        request.settings.forward_authorization_header = Some(settings.is_on("followAuthorizationHeader"));
        // Postman also lists one of its own headers as disabled when the user has replaced it.
        let turned_off = settings["disabledSystemHeaders"].fields().filter(|(_, is_off)| **is_off == true);
        let omitted = turned_off.filter(|(name, _)| parts::header(&request.request.headers, name).is_none());
        request.settings.omit_headers = omitted.map(|(name, _)| name.to_owned()).collect();
        for (name, _) in settings.fields().filter(|(name, _)| !KNOWN_SETTINGS.contains(name)) {
            self.warnings.add(format!("the setting `{name}` is not carried over"));
        }
    }

    /// Reads the auth, variables and scripts that a collection, a folder and a request all have.
    fn shared_parts(&mut self, owner: &Value, name: &str, auth: &Value) -> Inherited {
        Inherited {
            auth: auth::read(auth, self.warnings),
            vars: Vars { req: variables::read(owner.list("variable"), self.warnings), res: Vec::new() },
            script: Scripts { req: self.script(owner, name, Event::PreRequest), ..Scripts::default() },
            tests: self.script(owner, name, Event::Test),
            headers: Vec::new(),
        }
    }

    fn script(&mut self, owner: &Value, name: &str, event: Event) -> String {
        let sources: Vec<_> = scripts_of(owner, event).collect();
        let place = Place { event, owner: name, is_alone: sources.len() == 1 };
        let mut converted = Vec::new();
        for source in sources {
            match source {
                Some(source) if source.trim().is_empty() => {}
                Some(source) => converted.push(self.scripts.convert(&source, place, self.warnings)),
                None => self.warnings.add("a script that is disabled, or is loaded from a URL, is left out"),
            }
        }
        let code = converted.join("\n");
        if code.len() > SCRIPT_BYTES {
            self.warnings.add(format!("a script of over {} MiB is left out", SCRIPT_BYTES >> 20));
            return String::new();
        }
        code
    }
}

/// Merges an item's settings into the outer ones. Their number is limited, because every inner request gets a copy.
fn settings_of(item: &Value, outer: &Value) -> Value {
    const MAX_SETTINGS: usize = 32;
    let own = item["protocolProfileBehavior"].fields().take(MAX_SETTINGS);
    outer.fields().take(MAX_SETTINGS).chain(own).map(|(name, value)| (name, value.clone())).collect()
}
