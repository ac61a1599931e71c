//! Sorts a command's words into URLs and options, which are stored under their long names.

use crate::error::{Code, Error, Result};
use crate::import::warnings::Warnings;

/// Each word is a short option's letter followed by its long name. It takes a value if the long option does.
const SHORT: &str = "#progress-bar 4ipv4 6ipv6 Auser-agent Ccontinue-at Ddump-header Ecert Fform Gget Hheader \
    Ihead Jremote-header-name Kconfig Llocation Nno-buffer Oremote-name Sshow-error Tupload-file Uproxy-user Xrequest \
    Yspeed-limit bcookie ccookie-jar ddata ereferer ffail ggloboff iinclude kinsecure mmax-time nnetrc ooutput \
    qdisable rrange ssilent uuser vverbose wwrite-out xproxy yspeed-time ztime-cond";

const USED_VALUES: &str = "request url url-query header user user-agent referer cookie range data data-raw data-ascii \
    data-binary data-urlencode json form form-string upload-file max-time max-redirs oauth2-bearer aws-sigv4 proxy";
const USED_FLAGS: &str = "get head location location-trusted insecure basic digest ntlm globoff";
/// These options change only what curl prints or how it connects, so they are ignored without a warning.
const IGNORED_VALUES: &str = "output write-out dump-header cookie-jar stderr trace trace-ascii";
const IGNORED_FLAGS: &str = "compressed silent show-error verbose include fail fail-with-body no-buffer disable \
    progress-bar no-progress-meter remote-name remote-header-name http1.1 ipv4 ipv6";
/// These options are not carried over. They are listed so that their values are not taken for URLs.
const UNSUPPORTED_VALUES: &str = "cert key cacert capath cert-type key-type pass ciphers config connect-timeout connect-to \
    continue-at resolve interface limit-rate retry retry-delay retry-max-time proxy-user proxy-header noproxy socks5 \
    socks5-hostname unix-socket speed-limit speed-time time-cond max-filesize request-target tls-max pinnedpubkey \
    netrc-file output-dir proto keepalive-time dns-servers doh-url variable";

/// A command's options in order. A flag has an empty value, and a URL is stored as the option `url`.
pub struct Options(Vec<(String, String)>);

impl Options {
    /// Reads the words up to the end, or up to `--next`.
    pub fn read(words: &mut impl Iterator<Item = String>, warnings: &mut Warnings) -> Result<Self> {
        let mut options = Self(Vec::new());
        while let Some(word) = words.next() {
            if matches!(&*word, "--next" | "-:") {
                break;
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                options.add(
                    name,
                    &format!("--{name}"),
                    || value.map(str::to_owned).or_else(|| words.next()),
                    warnings,
                )?;
            } else if let Some(cluster) = word.strip_prefix('-') {
                let mut letters = cluster.chars();
                while let Some(letter) = letters.next() {
                    let name = SHORT.split_whitespace().find_map(|pair| pair.strip_prefix(letter)).unwrap_or_default();
                    let mut attached = || Some(letters.by_ref().collect::<String>()).filter(|rest| !rest.is_empty());
                    options.add(name, &format!("-{letter}"), || attached().or_else(|| words.next()), warnings)?;
                }
            } else if let Some(target) = word.trim_start_matches(['1', '2']).strip_prefix(['>', '<']) {
                // This word is a shell redirection, whose target may be the next word.
                if matches!(target, "" | ">") {
                    words.next();
                }
            } else {
                options.0.push(("url".to_owned(), word));
            }
        }
        Ok(options)
    }

    fn add(
        &mut self,
        name: &str,
        written: &str,
        value: impl FnOnce() -> Option<String>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let is_in = |lists: &[&str]| lists.iter().flat_map(|list| list.split_whitespace()).any(|known| known == name);
        let missing = || Error::new(Code::ParseError, format!("the curl option `{written}` has no value"));
        let takes_value = is_in(&[USED_VALUES, IGNORED_VALUES, UNSUPPORTED_VALUES]);
        let value = if takes_value { value().ok_or_else(missing)? } else { String::new() };
        if is_in(&[USED_VALUES, USED_FLAGS]) {
            self.0.push((name.to_owned(), value));
        } else if !is_in(&[IGNORED_VALUES, IGNORED_FLAGS]) {
            warnings.add(format!("the curl option `{written}` is not carried over"));
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |(name, _)| *name == wanted).map(|(_, value)| value)
    }

    pub fn last(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    pub fn has(&self, name: &str) -> bool {
        self.last(name).is_some()
    }
}
