//! Finds the program of a sandbox's workers, and starts it.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

use tokio::process::Command;

use super::embedded;
use super::process::Worker;
use super::protocol::Frame;
use crate::budget::Reservation;
use crate::config::{Config, Sandbox};
use crate::error::{Code, Error, Result};

/// The command that starts a worker.
pub struct Program {
    sandbox: Sandbox,
    path: PathBuf,
    name: &'static str,
    arguments: Vec<String>,
    environment: HashMap<String, String>,
    /// Every worker would report the same refusals, so only the first report is logged.
    unconfined_warning: Once,
}

impl Program {
    pub fn safe(config: &Config) -> Self {
        let time_zone = config.process_env.get("TZ").map(|zone| ("TZ".to_owned(), zone.clone()));
        Self {
            sandbox: Sandbox::Safe,
            path: own_executable(),
            name: env!("CARGO_PKG_NAME"),
            arguments: vec!["script-worker".into(), config.script_memory_mb.to_string()],
            environment: time_zone.into_iter().collect(),
            unconfined_warning: Once::new(),
        }
    }

    /// Scripts can read all of `environment`.
    pub fn node(environment: HashMap<String, String>) -> Result<Self> {
        let folders = std::env::split_paths(environment.get("PATH").map_or("", String::as_str));
        let path = folders.map(|folder| folder.join("node")).find(|file| is_executable(file)).ok_or_else(|| {
            Error::new(Code::NotFound, "BRUNO_SANDBOX=developer needs Node.js, and there is no `node` on the PATH")
                .hint("install Node.js 20 or later, or use BRUNO_SANDBOX=safe")
        })?;
        Ok(Self {
            sandbox: Sandbox::Developer,
            path,
            name: "node",
            arguments: vec!["--eval".into(), embedded::NODE_WORKER.into()],
            environment,
            unconfined_warning: Once::new(),
        })
    }

    /// Returns the memory to reserve for a worker until it has started and can be measured.
    pub fn expected_bytes(&self) -> usize {
        match self.sandbox {
            Sandbox::Safe => 6 << 20,
            Sandbox::Developer => 32 << 20,
        }
    }

    /// Starts a worker, and waits until it is ready for a job.
    pub async fn start(&self, memory: Reservation) -> Result<Worker> {
        let cannot_start = |cause: &dyn std::fmt::Display| {
            Error::new(Code::Internal, format!("cannot start a script worker: {cause}"))
        };
        let mut command = Command::new(&self.path);
        command.arg0(self.name).args(&self.arguments).env_clear().envs(&self.environment);
        let mut worker = Worker::spawn(command, self.sandbox, memory, self.expected_bytes())
            .map_err(|error| cannot_start(&error))?;
        while let Frame::Unconfined(refused) = worker.receive().await.map_err(|error| cannot_start(&error))? {
            self.unconfined_warning.call_once(|| {
                tracing::warn!(refused, "script workers run without a restriction that the system refused");
            });
        }
        worker.measure_idle_memory();
        Ok(worker)
    }
}

fn own_executable() -> PathBuf {
    // Unlike the binary's path, this link still names the running program after an upgrade.
    let link = Path::new("/proc/self/exe");
    if link.exists() {
        return link.into();
    }
    std::env::current_exe().unwrap_or_else(|_| std::env::args_os().next().unwrap_or_default().into())
}

fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}
