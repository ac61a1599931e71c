//! A gRPC server on loopback for [`NOTES_PROTO`], which compresses its replies.
//!
//! `Join` joins its notes with `+`; the other methods give each back. A note's text can ask for more:
//! `fail` ends the call with NOT_FOUND, `flood` repeats without end, and `hang` says nothing more.

use std::convert::Infallible;
use std::net::SocketAddr;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use http::HeaderMap;
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost_types::FileDescriptorSet;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tonic::body::Body;
use tonic::codec::CompressionEncoding;
use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::ServiceExt;

pub const NOTES_PROTO: &str = r#"syntax = "proto3";
package notes.v1;
message Note { string text = 1; int64 id = 2; }
service Notes {
  rpc Echo(.notes.v1.Note) returns (.notes.v1.Note);
  rpc Watch(.notes.v1.Note) returns (stream .notes.v1.Note);
  rpc Join(stream .notes.v1.Note) returns (.notes.v1.Note);
  rpc Chat(stream .notes.v1.Note) returns (stream .notes.v1.Note);
}
"#;

#[derive(Clone, PartialEq, prost::Message)]
struct Note {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(int64, tag = "2")]
    id: i64,
}

/// Serves until the test's runtime ends.
pub struct GrpcServer {
    pub address: SocketAddr,
    notes: Notes,
}

#[derive(Clone)]
struct Notes {
    reflection: Option<&'static str>,
    seen: watch::Sender<Seen>,
}

#[derive(Default)]
struct Seen {
    calls: Vec<(String, HeaderMap)>,
    has_let_go: bool,
}

/// Travels with a call's replies, and notes when the server drops them.
struct LetGo(watch::Sender<Seen>);

impl Drop for LetGo {
    fn drop(&mut self) {
        self.0.send_modify(|seen| seen.has_let_go = true);
    }
}

impl GrpcServer {
    /// `reflection` is the one version that it offers: `v1` or `v1alpha`.
    pub async fn start(reflection: Option<&'static str>) -> Self {
        let notes = Notes { reflection, seen: watch::Sender::default() };
        let serving = notes.clone();
        Self { address: super::serve_sockets(move |connection| serving.clone().serve(connection)).await, notes }
    }

    pub fn url(&self) -> String {
        format!("grpc://{}", self.address)
    }

    /// The path and the metadata of each call so far.
    pub fn calls(&self) -> Vec<(String, HeaderMap)> {
        self.notes.seen.borrow().calls.clone()
    }

    /// Waits until a call has ended or been cancelled.
    pub async fn has_let_go(&self) -> bool {
        super::eventually(&self.notes.seen, |seen| seen.has_let_go.then_some(true)).await
    }

    /// Serves one further connection, from anywhere.
    pub async fn serve(&self, connection: impl AsyncRead + AsyncWrite + Unpin) {
        self.notes.clone().serve(connection).await.ok();
    }
}

impl Notes {
    async fn serve(self, connection: impl AsyncRead + AsyncWrite + Unpin) -> std::io::Result<()> {
        let service = hyper::service::service_fn(move |request| self.clone().route(request));
        let serving = http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(connection), service);
        serving.await.map_err(std::io::Error::other)
    }

    async fn route(self, request: http::Request<Incoming>) -> Result<http::Response<Body>, Infallible> {
        let path = request.uri().path().to_owned();
        self.seen.send_modify(|seen| seen.calls.push((path.clone(), request.headers().clone())));
        let version = path.strip_prefix("/grpc.reflection.").and_then(|rest| rest.split('.').next());
        match version {
            Some(_) if version != self.reflection => Ok(Status::unimplemented("").into_http()),
            Some("v1") => reflection().build_v1().unwrap().oneshot(request).await,
            Some(_) => reflection().build_v1alpha().unwrap().oneshot(request).await,
            None => {
                let handler = tower::service_fn(|request| answer(request, path.ends_with("/Join"), self.seen.clone()));
                let mut grpc =
                    tonic::server::Grpc::new(ProstCodec::default()).send_compressed(CompressionEncoding::Gzip);
                Ok(grpc.streaming(handler, request).await)
            }
        }
    }
}

fn reflection() -> tonic_reflection::server::Builder<'static> {
    let file = protox::file::File::from_source("notes.proto", NOTES_PROTO).unwrap().into();
    tonic_reflection::server::Builder::configure().register_file_descriptor_set(FileDescriptorSet { file: vec![file] })
}

type Replies = BoxStream<'static, Result<Note, Status>>;

async fn answer(
    request: Request<Streaming<Note>>,
    joins: bool,
    seen: watch::Sender<Seen>,
) -> Result<Response<Replies>, Status> {
    let mut notes: Vec<Note> = request.into_inner().try_collect().await?;
    if joins {
        notes = vec![Note { text: notes.into_iter().map(|note| note.text).collect::<Vec<_>>().join("+"), id: 0 }];
    }
    let let_go = LetGo(seen);
    let replies = stream::iter(notes).flat_map(replies_to).inspect(move |_| _ = &let_go);
    let mut response = Response::new(replies.boxed());
    response.metadata_mut().insert("x-node", MetadataValue::from_static("n1"));
    Ok(response)
}

fn replies_to(note: Note) -> Replies {
    match note.text.as_str() {
        "fail" => {
            let mut trailers = MetadataMap::new();
            trailers.insert_bin("why-bin", MetadataValue::from_bytes(&[0, 255]));
            stream::iter([Err(Status::with_metadata(Code::NotFound, "no note № 7", trailers))]).boxed()
        }
        "flood" => stream::repeat(Ok(note)).boxed(),
        "hang" => stream::pending().boxed(),
        _ => stream::iter([Ok(note)]).boxed(),
    }
}
