//! Holds an exchange to a description: the response's status, headers, media type and body, and the request's body.

mod body;
mod findings;
mod headers;
mod inputs;
mod json_schema;

use std::sync::Arc;

use indexmap::IndexSet;
use url::Url;

use self::findings::Findings;
pub use self::inputs::{InputValidator, field_value};
use self::json_schema::CompiledSchemas;
pub use self::json_schema::Fault;
use super::description::Description;
use super::discriminator::is_schema;
use super::matcher::Matcher;
use super::operation::{Operation, ResponseSpec, Status};
use crate::model::{ContractResult, ContractRule, DescribedOperation, Response, Sent};

const MAX_WARNINGS: usize = 10;

/// A description that is ready to check exchanges. Its schemas compile on first use, and stay compiled.
pub struct Contract {
    description: Arc<Description>,
    matcher: Matcher,
    schemas: Arc<CompiledSchemas>,
    pub operations: Arc<[DescribedOperation]>,
}

impl Contract {
    pub fn new(description: Description) -> Self {
        let description = Arc::new(description);
        let described =
            |operation: &Operation| DescribedOperation { name: operation.name(), statuses: listed_statuses(operation) };
        Self {
            matcher: Matcher::new(&description),
            schemas: Arc::new(CompiledSchemas::new(description.clone())),
            operations: description.operations.iter().map(described).collect(),
            description,
        }
    }

    /// Returns the warnings about the description as a whole.
    pub fn warnings(&self) -> Vec<String> {
        let broken = &self.description.broken_references;
        let mut warnings =
            Vec::from_iter(broken.iter().take(MAX_WARNINGS).map(|each| format!("the description's {each}")));
        if broken.len() > MAX_WARNINGS {
            warnings
                .push(format!("{} more `$ref`s of the description cannot be followed", broken.len() - MAX_WARNINGS));
        }
        if self.operations.is_empty() {
            warnings.push("the description has no operations".to_owned());
        }
        warnings
    }

    /// Returns the result, if the request matches an operation, and the warnings.
    /// `text` is the response's body, or `None` if only a part of that came. This blocks, for up to seconds.
    pub fn check(
        &self,
        sent: &Sent,
        response: &Response,
        text: Option<&str>,
    ) -> (Option<ContractResult>, IndexSet<String>) {
        let url = Url::parse(&sent.url).ok();
        let (path, query) = url.as_ref().map_or(("", ""), |url| (url.path(), url.query().unwrap_or_default()));
        let Some(index) = self.matcher.find(&sent.method, path, query) else {
            return (None, [self.explain_no_match(&sent.method, path)].into());
        };
        let operation = &self.description.operations[index];
        let mut findings = Findings::default();

        // If the operation lists the redirect that was followed, the response comes from another operation.
        let mut described = response.redirects.first().and_then(|redirect| operation.listed_response(redirect.status));
        if let Some(ResponseSpec { status, .. }) = described {
            findings.warn(format!("the listed redirect ({status}) was followed, so only its status is checked"));
        } else {
            described = self.check_status(operation, response.status, &mut findings);
            if let Some(described) = described {
                headers::check(&self.schemas, described, &response.headers, &mut findings);
                body::check_response(&self.schemas, described, &sent.method, response, text, &mut findings);
            }
            if !response.redirects.is_empty()
                && let Ok(last) = Url::parse(&response.url)
            {
                for violation in &mut findings.violations {
                    violation.message += &format!(", after a redirect to `{}`", last.path());
                }
            }
        }
        if (200..300).contains(&response.status) {
            body::check_request(&self.schemas, operation, sent, response.status, &mut findings);
        }
        let Findings { violations, more_violations, mut warnings } = findings;
        warnings.truncate(MAX_WARNINGS);
        let listed_status = described.map(|described| described.status.to_string());
        (Some(ContractResult { operation: operation.name(), listed_status, violations, more_violations }), warnings)
    }

    /// Returns the response that the operation describes for the status.
    fn check_status<'a>(
        &self,
        operation: &'a Operation,
        status: u16,
        findings: &mut Findings,
    ) -> Option<&'a ResponseSpec> {
        if operation.responses.is_empty() {
            findings.warn(format!("`{}` lists no responses, so this one is not checked", operation.name()));
            return None;
        }
        let default = || operation.responses.iter().find(|described| described.status == Status::Default);
        let Some(described) = operation.listed_response(status).or_else(default) else {
            let listed = listed_statuses(operation).join(", ");
            findings.violate(ContractRule::Status, format!("the status {status} is not among those listed ({listed})"));
            return None;
        };
        let (place, written) = (&described.pointer, self.description.at(&described.pointer));
        if written.get("$ref").is_some() {
            findings.warn(format!("the `$ref` at `{place}` leads nowhere, so only the status is checked"));
        } else if described.content.is_empty() && is_schema(written) {
            findings.warn(format!("`{place}` is a schema where a response belongs, so only the status is checked"));
        }
        Some(described)
    }

    fn explain_no_match(&self, method: &str, path: &str) -> String {
        let warning = format!("`{method} {path}` matches no operation of the description, so it is not checked");
        let bases = self.description.operations.first().map(|first| self.description.base_paths(first));
        match bases.into_iter().flatten().find(|base| self.matcher.find(method, &format!("{base}{path}"), "").is_some())
        {
            Some(base) => format!("{warning}; it lacks the server's base path `{base}`"),
            None => warning,
        }
    }
}

/// Returns the codes and ranges of the operation's responses, without `default`.
fn listed_statuses(operation: &Operation) -> Vec<String> {
    let statuses = operation.responses.iter().map(|described| described.status);
    statuses.filter(|status| *status != Status::Default).map(|status| status.to_string()).collect()
}
