//! The flags of `run`. Their doc comments are the text of `--help`.

use clap::{Args, ValueHint, value_parser};

use crate::run::Shard;

const HELP: &str = "\
Exit codes:
  0  nothing failed                6    an environment is not found
  1  a failure, or a usage error   8    an override has no `=`
  2  a report cannot be written    9    --format is wrong
  3  too many jumps                10   no CSV file, or a file does not parse
  4  no collection is found        11   no JSON data file or workspace path
  5  a path is not found           12   --global-env has no workspace
  130  interrupted                 13   the global environment is not found

Examples:
  bruno-headless run --env staging
  bruno-headless run orders -r --tags smoke --reporter-junit results.xml
  bruno-headless run login.bru --env-var password=\"$PASSWORD\"
  bruno-headless run my-collection --csv-file-path users.csv --shard 1/4";

const SELECTION: &str = "What runs";
const VARIABLES: &str = "Variables";
const ITERATIONS: &str = "Iterations";
const FLOW: &str = "How it runs";
const REPORTS: &str = "Reports";
const NETWORK: &str = "Network";

#[derive(Args)]
#[command(after_help = HELP, args_override_self = true)]
pub struct RunFlags {
    /// Requests, folders or a collection, in the order to run [default: the collection around the current folder]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<String>,

    /// Include the subfolders of the named folders
    #[arg(long, short = 'r', help_heading = SELECTION)]
    pub recursive: bool,
    /// Run only the requests that have one of these tags, or whose folders do
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = SELECTION)]
    pub tags: Vec<String>,
    /// Leave out the requests that have one of these tags
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = SELECTION)]
    pub exclude_tags: Vec<String>,
    /// Run only the requests that have a test or an assertion
    #[arg(long, help_heading = SELECTION)]
    pub tests_only: bool,
    /// Run the Ith of N parts. Iterations are dealt out if there are several, and otherwise top-level folders
    #[arg(long, value_name = "I/N", value_parser = parse_shard, help_heading = SELECTION)]
    pub shard: Option<Shard>,

    /// The environment [default: the collection's default environment]
    #[arg(long, value_name = "NAME", help_heading = VARIABLES)]
    pub env: Option<String>,
    /// An environment in a .json, .yml or .bru file. The variables of --env beat its own
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = VARIABLES)]
    pub env_file: Option<String>,
    /// Override an environment variable, or give a secret its value. Repeatable
    #[arg(long, value_name = "NAME=VALUE", help_heading = VARIABLES)]
    pub env_var: Vec<String>,
    /// The workspace's global environment
    #[arg(long, value_name = "NAME", help_heading = VARIABLES)]
    pub global_env: Option<String>,
    /// Override a global variable. Repeatable
    #[arg(long, value_name = "NAME=VALUE", help_heading = VARIABLES)]
    pub global_env_var: Vec<String>,
    /// The folder of the workspace [default: the nearest with a workspace.yml]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::DirPath, help_heading = VARIABLES)]
    pub workspace_path: Option<String>,
    /// A dotenv file with the credentials of a secret manager
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = VARIABLES)]
    pub secrets_env_file: Option<String>,
    /// Answer the prompt variable {{?LABEL}}. Repeatable
    #[arg(long, value_name = "LABEL=VALUE", help_heading = VARIABLES)]
    pub prompt_var: Vec<String>,
    /// Do not save the variables that scripts set to their files
    #[arg(long, help_heading = VARIABLES)]
    pub no_persist: bool,

    /// Run once for each row of this CSV file
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = ITERATIONS)]
    pub csv_file_path: Option<String>,
    /// Run once for each object in this JSON list
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = ITERATIONS)]
    pub json_file_path: Option<String>,
    /// Run this many times
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = ITERATIONS)]
    pub iteration_count: Option<u32>,
    /// Run the iterations side by side, each with its own variables and cookies
    #[arg(long, help_heading = ITERATIONS)]
    pub parallel: bool,

    /// Check each response against this OpenAPI description, and report coverage. A URL may hold {{variables}}
    #[arg(long, value_name = "PATH|URL", value_hint = ValueHint::FilePath, help_heading = FLOW)]
    pub openapi: Option<String>,
    /// Stop after the first request that fails
    #[arg(long, help_heading = FLOW)]
    pub bail: bool,
    /// Wait this many milliseconds between requests
    #[arg(long, value_name = "MS", default_value = "0", hide_default_value = true, help_heading = FLOW)]
    pub delay: u32,
    /// Run a request again while it does not pass, up to this many times
    #[arg(long, value_name = "N", default_value = "0", hide_default_value = true, help_heading = FLOW)]
    pub retries: u32,
    /// Wait this many milliseconds before a retry
    #[arg(long, value_name = "MS", default_value = "0", hide_default_value = true, help_heading = FLOW)]
    pub retry_delay: u32,
    /// Where scripts run: `safe` (default), or `developer` for Node with full access to this machine
    #[arg(long, value_name = "MODE", value_parser = ["safe", "developer"], hide_possible_values = true, help_heading = FLOW)]
    pub sandbox: Option<String>,
    /// Also print each request, response and passed test
    #[arg(long, help_heading = FLOW)]
    pub verbose: bool,

    /// Write a report in --format to this file
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = REPORTS)]
    pub output: Option<String>,
    /// The format of --output: json, junit or html
    #[arg(short, long, default_value = "json", help_heading = REPORTS)]
    pub format: String,
    /// Write a JSON report
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = REPORTS)]
    pub reporter_json: Option<String>,
    /// Write a JUnit report
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = REPORTS)]
    pub reporter_junit: Option<String>,
    /// Write an HTML report
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = REPORTS)]
    pub reporter_html: Option<String>,
    /// Leave all headers out of the reports
    #[arg(long, help_heading = REPORTS)]
    pub reporter_skip_all_headers: bool,
    /// Leave these headers out of the reports
    #[arg(long, value_name = "NAME", num_args = 0.., value_delimiter = ',', help_heading = REPORTS)]
    pub reporter_skip_headers: Vec<String>,
    /// Leave request bodies out of the reports
    #[arg(long, help_heading = REPORTS)]
    pub reporter_skip_request_body: bool,
    /// Leave response bodies out of the reports
    #[arg(long, help_heading = REPORTS)]
    pub reporter_skip_response_body: bool,
    /// Leave all bodies out of the reports
    #[arg(long, help_heading = REPORTS)]
    pub reporter_skip_body: bool,

    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = NETWORK)]
    pub cacert: Option<String>,
    /// Trust only the authorities of --cacert
    #[arg(long, help_heading = NETWORK)]
    pub ignore_truststore: bool,
    /// Do not verify the certificates of servers
    #[arg(long, help_heading = NETWORK)]
    pub insecure: bool,
    /// A JSON file of client certificates, which follow the collection's own
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = NETWORK)]
    pub client_cert_config: Option<String>,
    /// Use neither the collection's proxy nor the system's
    #[arg(long, help_heading = NETWORK)]
    pub noproxy: bool,
    /// Do not keep or send cookies
    #[arg(long, help_heading = NETWORK)]
    pub disable_cookies: bool,

    /// Has no effect, and is accepted because Bruno's CLI has it
    #[arg(long, hide = true)]
    cache_ssl_session: bool,
    /// Has no effect, and is accepted because Bruno's CLI has it
    #[arg(long, hide = true)]
    experimental_cache_modules: bool,
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    match text.split_once('/').map(|(part, count)| (part.parse::<usize>(), count.parse())) {
        Some((Ok(part), Ok(count))) if (1..=count).contains(&part) => Ok(Shard { index: part - 1, count }),
        _ => Err("write it as I/N, where I counts from 1 to N, such as 2/4"),
    }
}
