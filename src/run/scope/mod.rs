//! What the requests of one run share: their collection, variables, cookies and OAuth2 tokens.

mod context_link;
mod external_secrets;
mod files;
mod hidden;
mod oauth2;
mod persist;
mod renewal_locks;
mod run_scope;
mod services;
mod tokens;
mod unresolved;

pub use self::external_secrets::fetch_external_secrets;
pub use self::files::ScopeFiles;
pub use self::hidden::hidden_environment_variables;
pub use self::oauth2::{attach_kept_token, with_token};
pub use self::persist::{has_unsaved_variables, persist_variables, save_changed_variables};
pub use self::run_scope::RunScope;
pub use self::services::Services;
pub use self::unresolved::split_by_variable;
