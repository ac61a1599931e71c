//! A proxy that speaks HTTP, SOCKS 4 and SOCKS 5 on one port. Whatever host it is asked for, it connects
//! to that port on loopback. Behind a `TlsFront` it is an HTTPS proxy.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use base64::prelude::*;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;
use url::Url;

type Client = BufReader<TcpStream>;

pub struct ProxyServer {
    pub address: SocketAddr,
    asked: Arc<Mutex<Vec<String>>>,
}

/// What a client wants, and the bytes that open the way.
struct Ask {
    /// Such as `CONNECT host:port`.
    words: String,
    login: Option<String>,
    port: u16,
    to_client: &'static [u8],
    to_target: String,
}

impl ProxyServer {
    /// Over HTTP it answers 407 to the user `refused`.
    pub async fn start() -> Self {
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let noted = asked.clone();
        let address = super::serve_sockets(move |socket| relay(BufReader::new(socket), noted.clone())).await;
        Self { address, asked }
    }

    /// Takes what was asked since: `GET url`, `CONNECT host:port`, `SOCKS4 host:port` or `SOCKS5 host:port`,
    /// with ` as user:password` after it where there was a login.
    pub fn asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock())
    }
}

async fn relay(mut client: Client, asked: Arc<Mutex<Vec<String>>>) -> io::Result<()> {
    let ask = match client.fill_buf().await?.first() {
        Some(4) => socks4(&mut client).await?,
        Some(5) => socks5(&mut client).await?,
        _ => http(&mut client).await?,
    };
    let login = ask.login.map(|login| format!(" as {login}")).unwrap_or_default();
    asked.lock().push(ask.words + &login);
    if login.starts_with(" as refused:") {
        return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n").await;
    }
    let mut target = TcpStream::connect((Ipv4Addr::LOCALHOST, ask.port)).await?;
    target.write_all(ask.to_target.as_bytes()).await?;
    client.write_all(ask.to_client).await?;
    copy_bidirectional(&mut client, &mut target).await.map(drop)
}

async fn http(client: &mut Client) -> io::Result<Ask> {
    let head = super::read_head(client).await?;
    let words = head.split(" HTTP/1.1").next().unwrap().to_owned();
    let login = head.lines().find_map(|line| line.strip_prefix("Proxy-Authorization: Basic "));
    let login = login.map(|encoded| String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap());
    Ok(match words.split_once(' ').unwrap() {
        ("CONNECT", target) => {
            let port = target.rsplit(':').next().unwrap().parse().unwrap();
            Ask { words, login, port, to_client: b"HTTP/1.1 200 OK\r\n\r\n", to_target: String::new() }
        }
        (_, url) => {
            let port = Url::parse(url).unwrap().port().unwrap();
            // One request to a connection, so that each is noted.
            Ask { words, login, port, to_client: b"", to_target: head.replace("keep-alive", "close") }
        }
    })
}

async fn socks4(client: &mut Client) -> io::Result<Ask> {
    let (_command, port, address) = (client.read_u16().await?, client.read_u16().await?, client.read_u32().await?);
    let mut user = Vec::new();
    client.read_until(0, &mut user).await?;
    let login = (user.len() > 1).then(|| String::from_utf8_lossy(&user[..user.len() - 1]).into_owned());
    let words = format!("SOCKS4 {}:{port}", Ipv4Addr::from(address));
    Ok(Ask { words, login, port, to_client: &[0, 0x5a, 0, 0, 0, 0, 0, 0], to_target: String::new() })
}

async fn socks5(client: &mut Client) -> io::Result<Ask> {
    const WITH_PASSWORD: u8 = 2;
    let (_version, methods) = (client.read_u8().await?, counted(client).await?);
    let mut login = None;
    if methods.contains(char::from(WITH_PASSWORD)) {
        client.write_all(&[5, WITH_PASSWORD]).await?;
        let (_version, user, password) = (client.read_u8().await?, counted(client).await?, counted(client).await?);
        login = Some(format!("{user}:{password}"));
        client.write_all(&[1, 0]).await?;
    } else {
        client.write_all(&[5, 0]).await?;
    }
    let host = match client.read_u32().await?.to_be_bytes() {
        [.., 1] => Ipv4Addr::from(client.read_u32().await?).to_string(),
        [.., 3] => counted(client).await?,
        other => panic!("an address of a kind that no test asks for: {other:?}"),
    };
    let port = client.read_u16().await?;
    let to_client = &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    Ok(Ask { words: format!("SOCKS5 {host}:{port}"), login, port, to_client, to_target: String::new() })
}

/// Text after its length.
async fn counted(client: &mut Client) -> io::Result<String> {
    let mut text = String::new();
    let length = client.read_u8().await?;
    client.take(length.into()).read_to_string(&mut text).await?;
    Ok(text)
}
