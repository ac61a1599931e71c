//! Keeps one thread looking at the sockets for a moment after each step of a run.
//!
//! A script's outcome or a nearby server's reply is usually that close, and on a virtual machine
//! waking an idle core takes longer than they do.

use std::future::poll_fn;
use std::pin::pin;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

const MOMENT: Duration = Duration::from_millis(1);

/// One for all runs, so that many of them cost no more than one. Its task ends with the last clone.
#[derive(Clone)]
pub struct Awake(mpsc::Sender<()>);

impl Awake {
    pub fn start() -> Self {
        let (steps, mut taken) = mpsc::channel(1);
        tokio::spawn(async move {
            while taken.recv().await.is_some() {
                let began = Instant::now();
                while began.elapsed() < MOMENT {
                    // Other processes and other tasks both come first.
                    std::thread::yield_now();
                    tokio::task::yield_now().await;
                }
            }
        });
        Self(steps)
    }

    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| {
            // A full channel already says the same.
            self.0.try_send(()).ok();
            work.as_mut().poll(context)
        })
        .await
    }
}
