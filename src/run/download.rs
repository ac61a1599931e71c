//! Downloads a document for a caller that has no collection, with the operator's proxy and TLS settings.

use std::sync::Arc;

use tokio::time::Instant;

use super::scope::Services;
use crate::budget::GrowingReservation;
use crate::error::{Code, Error, Result};
use crate::model::{BrunoConfig, CollectionFiles, Settings, StopRule};
use crate::net::Route;
use crate::protocol::{self, Download, Session};

struct NoFiles;

impl CollectionFiles for NoFiles {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        Err(Error::new(Code::NotFound, format!("a download has no collection to read `{path}` from")))
    }
}

pub async fn download(services: &Services, url: &str) -> Result<Download> {
    let files: Arc<dyn CollectionFiles> = Arc::new(NoFiles);
    let route = Route::new(&BrunoConfig::default(), &Settings::default(), files.clone(), &|text| Ok(text.to_owned()))?;
    let deadline = Instant::now() + services.config.request_timeout;
    let session = Session {
        network: &services.network,
        route: &route,
        cookies: None,
        files: &files,
        process_env: &services.config.process_env,
        memory: &GrowingReservation::new(&services.budget.open_account(), deadline),
        stop_rule: StopRule::default(),
        max_response_bytes: services.config.max_response_bytes,
        deadline,
    };
    protocol::download(url, session).await
}
