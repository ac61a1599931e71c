//! Descriptors from the server itself, by reflection v1 or else v1alpha.

use std::collections::HashSet;

use indexmap::IndexMap;
use prost::Message;
use prost_reflect::DescriptorPool;
use prost_types::FileDescriptorProto;
use protox::file::{FileResolver, GoogleFileResolver};
use tokio::time::Instant;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest as Question;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse as Answer;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

use super::channel::{Channel, Reply};
use super::descriptors;
use super::status::Status;
use crate::error::{Code, Error, NextStep, Result};
use crate::protocol::peer::peer;
use crate::protocol::transcript::too_large;

const USE_A_FILE: &str = "set `protoPath` to the service's proto file";

/// File descriptors, by file name.
type Files = IndexMap<String, FileDescriptorProto>;

/// Fetches the files that declare `service`, or all services, with their imports.
pub async fn files(channel: &Channel, service: Option<&str>, deadline: Instant) -> Result<Vec<FileDescriptorProto>> {
    let mut first_fault = None;
    for version in ["v1", "v1alpha"] {
        let reflection = Reflection { channel, version, deadline, bytes_left: channel.max_message_bytes() };
        match reflection.files(service).await {
            Ok(files) => return Ok(files),
            Err(Fault::Failed(error)) => first_fault = first_fault.or(Some(error)),
            Err(Fault::NotOffered) => {}
        }
    }
    Err(first_fault.unwrap_or_else(|| {
        Error::new(Code::InvalidRequest, format!("{} does not offer reflection", peer(channel.url())))
            .hint(USE_A_FILE)
            .next_step(NextStep::AddProtoFile)
    }))
}

pub fn link(files: Vec<FileDescriptorProto>) -> Result<DescriptorPool> {
    descriptors::link(files).map_err(|fault| unusable(&format!("{fault:?}")))
}

pub fn is_own_service(name: &str) -> bool {
    name.starts_with("grpc.reflection.")
}

enum Fault {
    NotOffered,
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A client for one version of the reflection service. The versions differ only in their names.
struct Reflection<'a> {
    channel: &'a Channel,
    version: &'static str,
    deadline: Instant,
    bytes_left: usize,
}

impl Reflection<'_> {
    async fn files(mut self, service: Option<&str>) -> Result<Vec<FileDescriptorProto>, Fault> {
        let mut files = Files::new();
        if let Some(service) = service {
            self.fetch(vec![Question::FileContainingSymbol(service.into())], &mut files).await?;
        }
        // If the service is unknown, all services are fetched, so that the error can suggest one.
        if files.is_empty() {
            let services = self.services().await?;
            self.fetch(services.into_iter().map(Question::FileContainingSymbol).collect(), &mut files).await?;
        }
        self.fetch_imports(&mut files).await?;
        Ok(files.into_values().collect())
    }

    async fn services(&mut self) -> Result<Vec<String>, Fault> {
        match self.ask(vec![Question::ListServices(String::new())]).await?.pop() {
            Some(Answer::ListServicesResponse(list)) => {
                Ok(list.service.into_iter().map(|service| service.name).filter(|name| !is_own_service(name)).collect())
            }
            _ => Err(unusable(&"it does not list its services").into()),
        }
    }

    /// Fetches missing imports, because some servers give one file at a time. An import that the server lacks
    /// is no error here: it may hold only options, and linking fails if it was needed.
    async fn fetch_imports(&mut self, files: &mut Files) -> Result<(), Fault> {
        let mut asked = HashSet::new();
        loop {
            let mut missing = Vec::new();
            for name in files.values().flat_map(|file| &file.dependency) {
                if !files.contains_key(name) && asked.insert(name.clone()) {
                    missing.push(name.clone());
                }
            }
            if missing.is_empty() {
                return Ok(());
            }
            self.fetch(missing.iter().cloned().map(Question::FileByFilename).collect(), files).await?;
            for built_in in missing.iter().filter_map(|name| GoogleFileResolver::new().open_file(name).ok()) {
                files.entry(built_in.name().to_owned()).or_insert_with(|| built_in.into());
            }
        }
    }

    async fn fetch(&mut self, questions: Vec<Question>, files: &mut Files) -> Result<(), Fault> {
        for answer in self.ask(questions).await? {
            let Answer::FileDescriptorResponse(found) = answer else { continue };
            for encoded in found.file_descriptor_proto {
                let file = FileDescriptorProto::decode(&*encoded).map_err(|fault| unusable(&fault))?;
                files.entry(file.name().to_owned()).or_insert(file);
                descriptors::check_file_count(files.len())?;
            }
        }
        Ok(())
    }

    /// Sends all the questions in one call.
    async fn ask(&mut self, questions: Vec<Question>) -> Result<Vec<Answer>, Fault> {
        let path = format!("/grpc.reflection.{}.ServerReflection/ServerReflectionInfo", self.version);
        let (count, mut answers) = (questions.len(), Vec::new());
        let encode = |question| {
            ServerReflectionRequest { host: String::new(), message_request: Some(question) }.encode_to_vec().into()
        };
        let mut replies = self.channel.call(&path, questions.into_iter().map(encode).collect(), self.deadline).await?;
        for _ in 0..count {
            let wire = match replies.next().await? {
                Reply::Message(wire) => wire,
                Reply::End(status) if matches!(status.kind(), tonic::Code::Ok | tonic::Code::NotFound) => break,
                Reply::End(status) if status.kind() == tonic::Code::Unimplemented => return Err(Fault::NotOffered),
                Reply::End(status) => return Err(self.refused(&status).into()),
            };
            let limit = self.channel.max_message_bytes();
            self.bytes_left = self.bytes_left.checked_sub(wire.len()).ok_or_else(|| too_large(limit))?;
            answers.extend(ServerReflectionResponse::decode(wire).map_err(|fault| unusable(&fault))?.message_response);
        }
        Ok(answers)
    }

    fn refused(&self, status: &Status) -> Error {
        let peer = peer(self.channel.url());
        let detail = status.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        let refusal = format!("{peer} refused reflection with {}{detail}", status.name());
        self.channel
            .is_unauthorized
            .store(status.kind() == tonic::Code::Unauthenticated, std::sync::atomic::Ordering::Relaxed);
        match status.kind() {
            tonic::Code::Unauthenticated | tonic::Code::PermissionDenied => {
                Error::new(Code::Auth, refusal).hint(format!("check the request's auth and metadata, or {USE_A_FILE}"))
            }
            _ => Error::new(Code::Connection, refusal).hint(USE_A_FILE),
        }
    }
}

fn unusable(cause: &dyn std::fmt::Display) -> Error {
    Error::new(Code::InvalidRequest, format!("the server's reflection cannot be used: {cause}")).hint(USE_A_FILE)
}
