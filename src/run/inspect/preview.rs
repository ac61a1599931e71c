//! A request as it would be sent, with nothing sent and no script run.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::curl::{self, CurlCommand};
use super::origin::UsedVariable;
use super::unscripted::Unscripted;
use crate::error::{Error, Result};
use crate::model::{DEFAULT_MAX_BODY_BYTES, Draft, DraftBody, Exchange, Sent, json, shortened};
use crate::protocol::http;
use crate::run::prepare;
use crate::run::scope::{RunScope, attach_kept_token, hidden_environment_variables};
use crate::run::unused::{inherited_auth_warning, unused_parts, unused_parts_above};
use crate::run::view::SentView;
use crate::variables::Usage;
use crate::workspace::Item;

/// Everything in a preview is masked. The front end still has to word `error` and to write `curl`.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Preview {
    /// A request with an unresolved variable or an error is not ready. A pre-request script may still mend either.
    pub ready: bool,
    pub environment: Option<String>,
    pub error: Option<Error>,
    pub prepared_request: SentView,
    /// A WebSocket or a gRPC call would send these messages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<String>,
    pub unresolved_variables: Vec<String>,
    pub variables: IndexMap<String, UsedVariable>,
    #[serde(skip)]
    pub curl: Option<CurlCommand>,
    pub warnings: Vec<String>,
}

impl Preview {
    /// This function blocks, because it reads the files that the request would upload.
    pub(in crate::run) fn of(scope: &RunScope, item: &Item) -> Result<Self> {
        let request = Unscripted::of(scope, item)?;
        let mut warnings = scope.environments.warnings.clone();
        warnings.extend(unused_parts(&item.request).iter().map(|part| part.warning(&item.request.file)));
        warnings.extend(inherited_auth_warning(scope.lineage(item)));
        let above = unused_parts_above(&scope.collection, std::slice::from_ref(item));
        warnings.extend(above.iter().map(|(file, part)| part.warning(file)));
        warnings.extend(hidden_environment_variables(scope, std::slice::from_ref(item)));
        warnings.extend(scope.setters.blocking_warning(&request.trace.unresolved));
        let is_http = item.request.value.kind.is_http();
        let exchange = match request.finish(scope, item, &mut warnings) {
            Ok((mut prepared, route)) if is_http => {
                attach_kept_token(&scope.tokens, &mut prepared, &mut warnings);
                http::preview(&prepared, scope.session(&route, &scope.own_memory(), scope.deadline()))
            }
            Ok((prepared, _)) => Exchange {
                sent: Some(Sent { url: prepared.url.into(), ..as_drafted(&request.filled.draft) }),
                ..Exchange::default()
            },
            Err(error) => Exchange { error: Some(error), ..Exchange::default() },
        };
        scope.secrets.add(exchange.credentials);

        let masker = scope.secrets.masker();
        let Unscripted { filled, trace, variables } = request;
        let sent = exchange.sent.unwrap_or_else(|| as_drafted(&filled.draft));
        let used = trace.used.into_iter().flatten().map(|(name, usage)| {
            let usage = Usage { value: shown(masker.value(usage.value)), ..usage };
            let variable = UsedVariable::of(&name, usage, scope, item, &variables);
            (name, variable)
        });
        Ok(Self {
            ready: exchange.error.is_none() && trace.unresolved.is_empty(),
            environment: scope.environments.name.clone(),
            error: exchange.error.map(|error| masker.error(&error)),
            prepared_request: SentView::of(&sent, false, DEFAULT_MAX_BODY_BYTES, &masker),
            messages: filled
                .messages
                .iter()
                .map(|message| shortened(masker.text(message), DEFAULT_MAX_BODY_BYTES))
                .collect(),
            unresolved_variables: masker.texts(&trace.unresolved),
            variables: used.collect(),
            curl: is_http.then(|| curl::command(&sent, &filled, &masker)),
            warnings: masker.texts(warnings.iter().chain(&exchange.warnings)),
        })
    }
}

/// Shows a request that is not HTTP, or that cannot be finished, as far as it has come.
fn as_drafted(draft: &Draft) -> Sent {
    Sent {
        method: draft.method.clone(),
        url: draft.url.clone(),
        headers: prepare::wire_headers(&draft.headers),
        body: (draft.body != DraftBody::None).then(|| draft.body.to_text().into_owned().into()),
        is_body_cut: false,
    }
}

/// A long value becomes the beginning of its text.
fn shown(value: Value) -> Value {
    let text = json::to_text(&value);
    if text.len() > DEFAULT_MAX_BODY_BYTES {
        shortened(text.into_owned(), DEFAULT_MAX_BODY_BYTES).into()
    } else {
        value
    }
}
