//! Reads a Postman collection in format 2.0 or 2.1, or an exported environment.

mod api;
mod auth;
mod facts;
mod fields;
mod jumps;
mod placeholders;
mod pruning;
mod request;
mod script;
mod survey;
mod variables;

use serde_json::Value;

use self::fields::description;
use self::pruning::{Pruning, RequestUse};
use self::script::{Converter, Place};
use self::survey::{Event, Survey, scripts_of};
use super::lenient::{LenientJson, first_non_blank};
use super::outline::{Folder, Outline};
use super::parts;
use super::size_limit::SizeLimit;
use super::warnings::Warnings;
use crate::error::Result;
use crate::model::limits::SCRIPT_BYTES;
use crate::model::{Body, BodyMode, Inherited, Request, RequestKind, RequestSpec, Scripts, Vars};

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
    survey: &'a Survey,
    scripts: Converter<'a>,
    /// These are the names of the collection and of the folders around the item that is being read.
    path: Vec<String>,
    size_limit: SizeLimit,
    warnings: &'a mut Warnings,
}

/// Reads an export. `is_nested` is true if it is imported into an existing collection.
pub fn read(mut export: Value, is_nested: bool, warnings: &mut Warnings) -> Result<Outline> {
    let has_renamed_placeholders = placeholders::rename_all(&mut export, warnings);
    if !export["item"].is_array() {
        if export["_postman_variable_scope"] == "globals" {
            warnings.add("Postman's globals became an environment, where a script's `pm.globals` does not look");
        }
        let environments = vec![variables::environment(&export, warnings)];
        return Ok(Outline { environments, ..Outline::default() });
    }
    let survey = &Survey::of(&mut export, is_nested, warnings);
    let scripts = Converter::new(&export, survey, warnings);
    let mut reader = Reader { survey, scripts, path: Vec::new(), size_limit: SizeLimit::default(), warnings };
    let mut top = reader.folder(&export, export["info"].text("name"), &Value::Null, RequestUse::default())?;
    if has_renamed_placeholders {
        let script = &mut top.shared.script.req;
        *script = joined_lines(&reader.scripts.call("copyColumns"), script);
    }
    top.docs = description(&export["info"]).to_owned();
    let support_file = reader.scripts.finish();
    Ok(Outline { top, support_file, needs_own_folder: true, runs_outer_scripts_first: true, ..Outline::default() })
}

impl Reader<'_> {
    fn folder(&mut self, group: &Value, name: &str, outer_settings: &Value, outer_use: RequestUse) -> Result<Folder> {
        self.warnings.enter(name);
        let (shared, docs) = (self.shared_parts(group, name, &group["auth"]), description(group).to_owned());
        self.size_limit.charge(&shared)?;
        let mut folder = Folder { shared, docs, ..Folder::named(name) };
        let settings = settings_of(group, outer_settings);
        let request_use = outer_use.with_scripts_of(group);
        self.path.push(name.to_owned());
        for item in group.list("item") {
            let name = item["name"].to_plain_text();
            if item["item"].is_array() {
                self.keep_order(&mut folder);
                folder.folders.push(self.folder(item, &name, &settings, request_use)?);
            } else if item["request"].is_object() || item["request"].is_string() {
                let (settings, request_use) = (settings_of(item, &settings), request_use.with_scripts_of(item));
                folder.requests.push(self.request(item, &name, &settings, request_use)?);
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

    fn request(&mut self, item: &Value, name: &str, settings: &Value, request_use: RequestUse) -> Result<Request> {
        self.warnings.enter(name);
        let given = &item["request"];
        let Inherited { auth, vars, script, tests, .. } = self.shared_parts(item, name, &given["auth"]);
        let docs = first_non_blank([description(given), description(item)]).to_owned();
        let mut spec = RequestSpec { auth, vars, script, tests, docs, ..request::read(given, self.warnings) };
        if !settings.is_on("disableBodyPruning") {
            self.prune_body(&mut spec, request_use);
        }
        if request_use.reads_body && spec.body.json.as_deref().is_some_and(parts::has_comments) {
            self.warnings.add("a pre-request script sees a JSON body without its comments, and in Postman with them");
        }
        for key in ["proxy", "certificate"].into_iter().filter(|key| given[key].fields().next().is_some()) {
            self.warnings.add(format!("a request's `{key}` is not carried over"));
        }
        self.add_support(&mut spec, item);
        let kind = if spec.body.mode == BodyMode::Graphql { RequestKind::Graphql } else { RequestKind::Http };
        let mut request = Request { kind, ..parts::request(name, spec) };
        self.apply_settings(settings, &mut request);
        self.fit_content_type(settings, &mut request);
        self.size_limit.charge(&request)?;
        for saved in item.list("response") {
            let example = request::example(saved, given);
            self.size_limit.charge(&example)?;
            request.examples.push(example);
        }
        Ok(request)
    }

    fn prune_body(&mut self, spec: &mut RequestSpec, request_use: RequestUse) {
        match request_use.pruning(spec) {
            Pruning::Never => {}
            Pruning::AfterScripts => spec.script.req = joined_lines(&spec.script.req, &self.scripts.call("pruneBody")),
            Pruning::AtImport => {
                spec.body = Body::default();
                self.warnings.add(format!("the body of a {}, which Postman does not send, is left out", spec.method));
            }
        }
    }

    /// Gives a request what it needs from the module, and what the module needs to know about it.
    fn add_support(&mut self, spec: &mut RequestSpec, item: &Value) {
        if placeholders::needs_fill_request(spec, self.survey.has_non_ascii_script) {
            spec.script.req = joined_lines(&spec.script.req, &self.scripts.call("fillRequest"));
        }
        spec.vars.req.extend(facts::variable(item, &self.path, self.survey));
    }

    /// Bruno encodes a form as its content type says, and Postman replaces a content type that does not fit the form.
    fn fit_content_type(&mut self, settings: &Value, request: &mut Request) {
        let spec = &mut request.request;
        if request::disable_unfit_content_type(spec) && settings["disabledSystemHeaders"].is_on("content-type") {
            self.warnings.add("a form is sent with the content type of its kind, and not with the request's own");
        }
        // Bruno's own app and CLI do not apply `omitHeaders` to the content type.
        let is_omitted = request.settings.omit_headers.iter().any(|name| name == "content-type");
        if is_omitted && matches!(spec.body.mode, BodyMode::Json | BodyMode::Text | BodyMode::Xml) {
            spec.script.req = joined_lines(parts::DELETE_CONTENT_TYPE, &spec.script.req);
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
        let read_variables = if self.path.is_empty() { variables::read } else { variables::read_disabled };
        Inherited {
            auth: auth::read(auth, self.warnings),
            vars: Vars { req: read_variables(owner.list("variable"), self.warnings), res: Vec::new() },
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

fn joined_lines(first: &str, second: &str) -> String {
    [first, second].join("\n").trim().to_owned()
}

/// Merges an item's settings into the outer ones. Their number is limited, because every inner request gets a copy.
fn settings_of(item: &Value, outer: &Value) -> Value {
    const MAX_SETTINGS: usize = 32;
    let own = item["protocolProfileBehavior"].fields().take(MAX_SETTINGS);
    outer.fields().take(MAX_SETTINGS).chain(own).map(|(name, value)| (name, value.clone())).collect()
}
