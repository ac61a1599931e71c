//! An environment of a collection or of the workspace.

use super::reader::{Fields, read_file};
use super::{Mapping, entries};
use crate::error::Result;
use crate::format::yaml::{self, Node};
use crate::model::{Environment, EnvironmentVariable, Extends, ExternalSecret, ExternalSecrets, Field, Parsed};

/// Each secret manager, and the key of its references.
const MANAGERS: [(&str, &str); 5] = [
    ("aws-secrets-manager", "secretName"),
    ("azure-key-vault", "vaultName"),
    ("gcp-secrets-manager", "projectId"),
    ("hashicorp-vault-cloud", "path"),
    ("hashicorp-vault-server", "path"),
];

impl Mapping for Environment {
    fn read(documents: Vec<Node>) -> Result<Option<Parsed<Self>>> {
        read_file(&yaml::only_document(documents)?, read).map(Some)
    }
}

fn read(file: &Fields) -> Environment {
    Environment {
        name: file.allow(&["description"]).get("name").text(),
        extends: match file.get("extends") {
            names if names.is_list() => Some(names.texts()).filter(|names| !names.is_empty()).map(Extends::Several),
            name => name.filled().map(Extends::One),
        },
        color: file.get("color").filled(),
        variables: file.get("variables").marked_rows(Field::Variable, read_variable),
        external_secrets: file.get("externalSecrets").map(read_external_secrets).flatten(),
    }
}

fn read_variable(row: &Fields) -> Option<EnvironmentVariable> {
    let (value, data_type) = entries::read_value(row.get("value"));
    let variable = EnvironmentVariable {
        enabled: row.is_enabled(),
        data_type,
        description: row.description(),
        ..EnvironmentVariable::new(row.get("name").string(), value)
    };
    if !row.get("secret").is_true() {
        return Some(variable);
    }
    Some(EnvironmentVariable {
        secret: true,
        value: "".into(),
        data_type: entries::read_data_type(row.get("type")),
        exposed_value: Some(variable.value).filter(|value| value != ""),
        ..variable
    })
}

fn read_external_secrets(secrets: &Fields) -> Option<ExternalSecrets> {
    let (kind, variables) = (secrets.get("type"), secrets.get("variables"));
    let key = kind.choice(&MANAGERS)?;
    let variables = variables.rows(|row| {
        let reference = |wanted| (key == wanted).then(|| row.get(key).string());
        Some(ExternalSecret {
            secret_name: reference("secretName"),
            vault_name: reference("vaultName"),
            project_id: reference("projectId"),
            path: reference("path"),
            enabled: row.is_enabled(),
            name: row.get("name").filled()?,
        })
    });
    Some(ExternalSecrets { kind: kind.string(), variables })
}
