//! Whom the daemon trusts, and the certificates that it shows.

use p12_keystore::{Certificate, KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
use pkcs8::pkcs5::pbes2::Parameters;
use pkcs8::{LineEnding, PrivateKeyInfoRef};

use super::*;
use crate::support::{Authority, Identity, TlsFront, command};

async fn front(identity: &Identity, clients: Option<&Authority>) -> (TlsFront, String) {
    let front = TlsFront::start(Api::start().await.address, identity, clients).await;
    let url = front.url("https", "/");
    (front, url)
}

fn encrypted_key(identity: &Identity, passphrase: &str) -> String {
    let parameters = Parameters::generate_pbkdf2_sha256_aes256cbc(100, b"saltsalt", [7; 16]).unwrap();
    let key = identity.key.serialize_der();
    let locked = PrivateKeyInfoRef::try_from(&key[..]).unwrap().encrypt_with_params(parameters, passphrase).unwrap();
    locked.to_pem("ENCRYPTED PRIVATE KEY", LineEnding::CRLF).unwrap().to_string()
}

fn pfx(identity: &Identity, passphrase: &str) -> Vec<u8> {
    let key = PrivateKey::from_der(&identity.key.serialize_der()).unwrap();
    let chain = PrivateKeyChain::new("id", key, [Certificate::from_der(identity.certificate.der()).unwrap()]);
    let mut store = KeyStore::new();
    store.add_entry("client", KeyStoreEntry::PrivateKeyChain(chain));
    store.writer(passphrase).write().unwrap()
}

#[tokio::test]
async fn trust_comes_from_the_operator() {
    let authority = Authority::new();
    let (_, url) = front(&authority.issue("127.0.0.1"), None).await;
    let (_, misnamed) = front(&authority.issue("other.test"), None).await;
    assert_fault(&Rig::start(&[]).await.get(&url).await, "tls", &["127.0.0.1", "BRUNO_CA_CERT"]);
    assert_status(&Rig::start(&[("BRUNO_SSL_VERIFY", "false")]).await.get(&misnamed).await, 200);

    let rig = Rig::start(&[authority.trusted(), ("BRUNO_IGNORE_TRUSTSTORE", "true")]).await;
    assert_status(&rig.get(&url).await, 200);
    assert_status(&rig.run_with(json!({"url": url}), json!({"omitHeaders": ["Accept"]})).await, 200);
    assert_fault(&rig.get(&misnamed).await, "tls", &["other.test"]);
    assert_fault(&rig.get(&Api::start().await.url("/").replace("http", "https")).await, "tls", &["scheme"]);
}

#[tokio::test]
async fn a_self_signed_server_is_trusted_by_its_own_certificate_under_its_own_name() {
    let [own, misnamed, stranger] = ["127.0.0.1", "other.test", "127.0.0.1"].map(Identity::self_signed);
    let bundle =
        Workspace::new().file("ca.pem", format!("\u{feff}{}{}", own.certificate.pem(), misnamed.certificate.pem()));
    let rig = Rig::start(&[("BRUNO_CA_CERT", bundle.path("ca.pem").to_str().unwrap())]).await;
    assert_status(&rig.get(&front(&own, None).await.1).await, 200);
    for refused in [misnamed, stranger] {
        assert_fault(&rig.get(&front(&refused, None).await.1).await, "tls", &["BRUNO_SSL_VERIFY"]);
    }
}

#[tokio::test]
async fn a_bundle_with_no_certificate_stops_the_start() {
    let workspace = Workspace::new().file("ca.pem", "not PEM");
    let output = command(&workspace).env("BRUNO_CA_CERT", workspace.path("ca.pem")).output().await.unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("BRUNO_CA_CERT"),
        "{output:?}"
    );
}

#[tokio::test]
async fn a_client_certificate_comes_from_pem_or_pfx_and_a_fault_names_its_file() {
    let authority = Authority::new();
    let (front, url) = front(&authority.issue("127.0.0.1"), Some(&authority)).await;
    let (rig, ann, bob) = (Rig::start(&[authority.trusted()]).await, authority.issue("ann"), authority.issue("bob"));
    assert_fault(&rig.get(&url).await, "tls", &["clientCertificates"]);

    rig.workspace.write("bru/ann.crt", ann.certificate.pem());
    rig.workspace.write("bru/ann.key", ann.key.serialize_pem());
    rig.workspace.write("bru/bob.pem", bob.certificate.pem() + &encrypted_key(&bob, "open"));
    rig.workspace.write("bru/bob.pfx", pfx(&bob, "open"));
    let pem = |chain, key, passphrase| json!({"certFilePath": chain, "keyFilePath": key, "passphrase": passphrase});
    let archive = |passphrase| json!({"type": "pfx", "pfxFilePath": "bob.pfx", "passphrase": passphrase});
    for (mut entry, outcome) in [
        (pem("ann.crt", "ann.key", ""), Ok("CN=ann")),
        (pem("bob.pem", "bob.pem", "open"), Ok("CN=bob")),
        (archive("open"), Ok("CN=bob")),
        (archive("wrong"), Err(["bob.pfx", "passphrase"])),
        (pem("bob.pem", "bob.pem", "wrong"), Err(["bob.pem", "passphrase"])),
        (pem("bob.pem", "ann.key", ""), Err(["bob.pem", "not its own"])),
        (pem("ann.crt", "gone.key", ""), Err(["gone.key", "cannot read"])),
    ] {
        entry["domain"] = "127.0.0.*".into();
        rig.configure("clientCertificates", json!({"certs": [{"domain": "127.0", "certFilePath": "unread"}, entry]}));
        let run = rig.get(&url).await;
        outcome.map_or_else(|named| assert_fault(&run, "tls", &named), |_| assert_status(&run, 200));
        assert_eq!(front.clients(), Vec::from_iter(outcome));
    }
}

#[tokio::test]
async fn a_requests_own_tls_settings_hold_only_for_listed_hosts() {
    let authority = Authority::new();
    let (front, url) = front(&authority.issue("127.0.0.1"), Some(&authority)).await;
    let ann = authority.issue("ann");
    let (cert, key) = (ann.certificate.pem(), ann.key.serialize_pem());
    let trusting = json!({"tls": {"ca": authority.pem(), "cert": cert, "key": key}});
    let unverified = json!({"tls": {"rejectUnauthorized": false, "cert": cert, "key": key}});

    let listed = Rig::start(&[("BRUNO_INSECURE_TLS_HOSTS", "127.0.0.1")]).await;
    let unlisted = Rig::start(&[("BRUNO_INSECURE_TLS_HOSTS", "*, localhost")]).await;
    for settings in [trusting, unverified] {
        assert_status(&listed.get_yml(&url, settings.clone()).await, 200);
        let run = unlisted.get_yml(&url, settings).await;
        assert_fault(&run, "tls", &["not trusted"]);
        assert_warned(&run, "`settings.tls` was ignored for 127.0.0.1");
        assert_eq!(front.clients(), ["CN=ann"]);
    }
    let lax = Rig::start(&[("BRUNO_SSL_VERIFY", "false")]).await;
    assert_fault(&lax.get_yml(&url, json!({"tls": {"rejectUnauthorized": true}})).await, "tls", &["not trusted"]);
}
