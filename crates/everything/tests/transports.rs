//! Each transport against a stand-in Everything, in a process of its own, that misbehaves.

#![cfg(windows)]

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use everfind_everything::{Everything, EverythingConfig, Transport};
use everfind_query::language::{Context, Options, parse};
use everfind_query::{
    Backend, CancelToken, Error, ErrorKind, EverythingError, Freshness, Page, Row, Scope, Search,
    SearchSummary,
};
use tempfile::TempDir;

const FILES: [&str; 3] = [r"C:\p\a, b.txt", r"C:\p\보고서🎉.hwp", r"C:\p\sub\-c.rs"];
const SCOPE: &str = r#"diacritics:path:"C:\p\""#;

fn built(name: &str) -> PathBuf {
    let path = env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(name);
    assert!(path.exists(), "{name} is missing: run `cargo test` without `--test`");
    path
}

struct StandIn {
    process: Child,
    log: BufReader<ChildStdout>,
    instance: String,
    folder: TempDir,
}

impl StandIn {
    /// Windows are shared by the whole desktop, so each stand-in is an instance of its own.
    fn start(mode: &str) -> StandIn {
        let folder = tempfile::Builder::new().prefix("instance").tempdir().unwrap();
        let instance = folder.path().file_name().unwrap().to_str().unwrap().to_owned();
        StandIn::start_as(instance, folder, mode)
    }

    fn start_as(instance: String, folder: TempDir, mode: &str) -> StandIn {
        let mut command = Command::new(built("stand_in.exe"));
        command.args(["everything", &instance, mode]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut log = BufReader::new(process.stdout.take().unwrap());
        log.read_line(&mut String::new()).unwrap();
        StandIn { process, log, instance, folder }
    }

    fn config(&self, via: Via) -> EverythingConfig {
        let program = built("stand_in.exe");
        let native = EverythingConfig::new(vec![program.clone()], |_, _, _| Ok(()));
        let instance = Some(self.instance.clone()).filter(|name| !name.is_empty());
        match via {
            Via::Native => EverythingConfig { instance, ..native },
            Via::Es => EverythingConfig { transport: Transport::Es(program), instance, ..native },
            Via::Sdk => {
                let dll = self.folder.path().join(format!("{}.dll", self.instance));
                fs::copy(built("stand_in_sdk.dll"), &dll).unwrap();
                EverythingConfig {
                    transport: Transport::Sdk { dll, host: program },
                    owners: None,
                    ..native
                }
            }
        }
    }

    /// Stops it, and gives the messages that it got.
    fn messages(&mut self) -> Vec<String> {
        drop(self.process.stdin.take());
        (&mut self.log).lines().map(Result::unwrap).collect()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Via {
    Native,
    Sdk,
    Es,
}

fn each_transport(mode: &str, test: impl Fn(EverythingConfig, &mut StandIn)) {
    for via in [Via::Native, Via::Sdk, Via::Es] {
        println!("{via:?}");
        let mut stand_in = StandIn::start(mode);
        test(stand_in.config(via), &mut stand_in);
    }
}

fn search_in(scope: &str, query: &str) -> Search {
    let query = parse(query, &Options::default()).unwrap().resolve(&Context::new(None)).unwrap();
    let scopes = vec![Scope { path: Path::new(scope).into(), identity: None }];
    Search { scopes, filter: query.filter, ..Search::default() }
}

fn run(config: &EverythingConfig, search: &Search) -> Result<(Vec<String>, SearchSummary), Error> {
    let mut rows = Vec::new();
    let summary =
        Everything::new(config.clone()).search(search, &CancelToken::default(), &mut rows)?;
    Ok((rows.iter().map(|row: &Row| row.path.to_string()).collect(), summary))
}

fn find(config: &EverythingConfig, query: &str) -> Result<Vec<String>, Error> {
    run(config, &search_in(r"C:\p", query)).map(|(paths, _)| paths)
}

fn is(error: &Error, kind: ErrorKind, cause: &str) -> bool {
    error.kind() == kind && error.to_string().contains(cause)
}

#[test]
fn a_page_comes_with_its_total_and_is_never_called_live() {
    each_transport("well", |config, _| {
        let page = Page { offset: 1, limit: Some(1) };
        let search = Search { page, details: true, ..search_in(r"C:\p", "x") };
        let mut rows = Vec::new();

        let summary =
            Everything::new(config).search(&search, &CancelToken::default(), &mut rows).unwrap();

        assert_eq!((summary.total, summary.freshness), (3, Freshness::Recent));
        let rows: Vec<_> = rows.iter().map(|row| (row.path.to_string(), row.size)).collect();
        assert_eq!(rows, [(FILES[1].to_owned(), Some(FILES[1].len() as u64))]);
    });
}

#[test]
fn awkward_queries_arrive_whole_and_nothing_else_is_sent() {
    each_transport("well", |config, stand_in| {
        find(&config, r#"-exit "a  b" 보고서🎉 \\server\share\"#).unwrap();

        let messages = stand_in.messages();
        let (queries, others): (Vec<_>, Vec<_>) =
            messages.iter().partition(|m| m.starts_with("query"));
        let query = format!(r#"query "-exit" "a  b" "보고서🎉" path:"\\server\share\" {SCOPE}"#);
        assert_eq!(queries, [&query]);
        let harmless = [0, 1, 2, 3, 5, 401, 410].map(|question| format!("status {question}"));
        assert!(others.iter().all(|message| harmless.contains(message)), "{others:?}");
    });
}

#[test]
fn status_gives_version_machine_database_and_fast_sorts() {
    each_transport("well", |config, _| {
        let everything = Everything::new(config);
        let connection = everything.connect(Duration::ZERO, &CancelToken::default()).unwrap();
        let status = connection.status();
        assert_eq!(status.version.to_string(), "1.5.0.1418");
        assert_eq!((status.loaded, status.machine), (true, Some("x64")));
        assert_eq!(status.fast_sorts.as_deref(), Some(&["name", "size"][..]));
    });
}

#[test]
fn an_impostor_is_sent_nothing() {
    let mut impostor = StandIn::start_as(String::new(), TempDir::new().unwrap(), "well");
    for via in [Via::Native, Via::Sdk, Via::Es] {
        let owners = Some(vec![r"C:\Elsewhere\Everything.exe".into()]);
        let everything = Everything::new(EverythingConfig { owners, ..impostor.config(via) });

        let refusal = everything.connect(Duration::ZERO, &CancelToken::default()).err();

        assert!(
            matches!(refusal, Some(Error::Everything(why @ EverythingError::Untrusted { .. })) if why.to_string().contains("EVERYTHING_EXE"))
        );
    }
    assert_eq!(impostor.messages(), [""; 0]);
}

#[test]
fn the_instance_that_es_ini_names_is_the_one_that_is_checked_and_asked() {
    let mut stand_in = StandIn::start("well");
    let es = stand_in.folder.path().join("es.exe");
    fs::copy(built("stand_in.exe"), &es).unwrap();
    let name = &stand_in.instance;
    let ini = format!("[ES]\r\ninstance=a\r\ninstance={name}\r\n[other]\r\ninstance=b\r\n");
    fs::write(es.with_file_name("es.ini"), ini).unwrap();
    let trusting = EverythingConfig {
        transport: Transport::Es(es),
        instance: None,
        ..stand_in.config(Via::Es)
    };
    let wary = EverythingConfig {
        owners: Some(vec![r"C:\Elsewhere\Everything.exe".into()]),
        ..trusting.clone()
    };

    assert!(find(&wary, "secret").unwrap_err().to_string().contains("EVERYTHING_EXE"));
    assert_eq!(find(&trusting, "x").unwrap(), FILES);
    assert!(!stand_in.messages().concat().contains("secret"));
}

#[test]
fn the_owner_may_be_spelled_in_any_case_and_with_either_slash() {
    let stand_in = StandIn::start("well");
    let owner = built("stand_in.exe").to_str().unwrap().to_uppercase().replace('\\', "/");
    let config =
        EverythingConfig { owners: Some(vec![owner.into()]), ..stand_in.config(Via::Native) };
    assert_eq!(find(&config, "x").unwrap(), FILES);
}

#[test]
fn a_stopped_everything_is_told_from_other_errors() {
    each_transport("well", |config, stand_in| {
        stand_in.messages();
        stand_in.process.wait().unwrap();
        let everything = Everything::new(config);
        let refusal = everything.connect(Duration::ZERO, &CancelToken::default()).err();
        assert_eq!(refusal, Some(EverythingError::NotRunning.into()));
    });
}

#[test]
fn a_frozen_everything_is_unavailable() {
    each_transport("frozen", |config, _| {
        assert!(find(&config, "x").unwrap_err().kind() == ErrorKind::Unavailable);
    });
}

#[test]
fn a_query_that_hangs_times_out_and_spoils_no_later_one() {
    each_transport("hang", |config, _| {
        let hasty =
            EverythingConfig { reply_timeout: Duration::from_millis(300), ..config.clone() };
        let error = find(&hasty, "slow").unwrap_err();
        assert!(is(&error, ErrorKind::Failed, "did not reply"));
        assert_eq!(find(&config, "x").unwrap(), FILES);
    });
}

#[test]
fn a_query_that_hangs_can_be_cancelled() {
    each_transport("hang", |config, stand_in| {
        let (cancel, search) = (CancelToken::default(), search_in(r"C:\p", "slow"));
        thread::scope(|threads| {
            let asking =
                threads.spawn(|| Everything::new(config).search(&search, &cancel, &mut Vec::new()));
            (&mut stand_in.log).lines().find(|line| line.as_ref().unwrap().starts_with("query"));
            cancel.cancel();
            assert_eq!(asking.join().unwrap(), Err(Error::Cancelled));
        });
    });
}

#[test]
fn a_crash_before_the_reply_is_an_error() {
    each_transport("crash", |config, _| {
        let is_native = config.transport == Transport::Native;
        // Only we can see the window go. The DLL and es.exe wait on, until they are ended.
        let reply_timeout = Duration::from_secs(if is_native { 60 } else { 2 });
        let error = find(&EverythingConfig { reply_timeout, ..config }, "x").unwrap_err();
        assert!(error.kind() == ErrorKind::Failed && !error.to_string().contains("60s"), "{error}");
    });
}

#[test]
fn a_cut_or_malformed_reply_is_an_error() {
    for mode in ["cut", "wild"] {
        each_transport(mode, |config, _| {
            assert!(find(&config, "x").unwrap_err().kind() == ErrorKind::Failed)
        });
    }
}

#[test]
fn a_reply_to_someone_else_is_ignored() {
    each_transport("foreign", |config, _| assert_eq!(find(&config, "x").unwrap(), FILES));
}

#[test]
fn rows_outside_the_scope_are_dropped_and_not_counted() {
    each_transport("stray", |config, _| {
        let (paths, summary) = run(&config, &search_in(r"C:\p", "x")).unwrap();
        assert_eq!((paths, summary.total), (vec![r"C:\p\kept".to_owned()], 1));
    });
}

#[test]
fn a_loading_database_is_an_error_and_not_an_empty_list() {
    each_transport("loading", |config, _| {
        let error = find(&config, "x").unwrap_err();
        assert!(is(&error, ErrorKind::Unavailable, "loading"));
    });
}

#[test]
fn a_patient_search_waits_for_the_database() {
    each_transport("starting", |config, _| {
        let mut search = search_in(r"C:\p", "x");
        search.wait_limits.indexing = Some(Duration::from_secs(60));
        assert_eq!(run(&config, &search).unwrap().0, FILES);
    });
}

#[test]
fn a_scope_that_everything_does_not_index_makes_the_answer_partial() {
    each_transport("well", |config, _| {
        let (paths, summary) = run(&config, &search_in(r"\\server\unindexed", "x")).unwrap();
        assert_eq!((paths.len(), summary.freshness), (0, Freshness::Partial));
    });
}

#[test]
fn a_long_list_comes_whole() {
    each_transport("many", |config, _| assert_eq!(find(&config, "x").unwrap().len(), 60_000));
}

#[test]
fn a_query_too_long_for_a_command_line_is_refused_for_es() {
    let stand_in = StandIn::start("well");
    let (es, long) = (stand_in.config(Via::Es), "x".repeat(30_000));
    assert!(is(&find(&es, &long).unwrap_err(), ErrorKind::Unsupported, "too long"));
    assert_eq!(find(&es, &long[100..]).unwrap(), FILES);
}

#[test]
fn output_that_never_ends_is_cut_off_at_the_size_limit() {
    let stand_in = StandIn::start("well");
    let config =
        EverythingConfig { reply_timeout: Duration::from_secs(120), ..stand_in.config(Via::Es) };
    assert!(is(&find(&config, "endless").unwrap_err(), ErrorKind::Failed, "too large"));
}

#[test]
fn searches_from_several_threads_get_their_own_replies() {
    let stand_in = StandIn::start("well");
    let config = stand_in.config(Via::Native);
    thread::scope(|threads| {
        for offset in [0, 1, 2, 0, 1, 2] {
            let search = Search { page: Page { offset, limit: None }, ..search_in(r"C:\p", "x") };
            let config = &config;
            threads.spawn(move || {
                (0..10).for_each(|_| {
                    assert_eq!(run(config, &search).unwrap().0, FILES[offset as usize..])
                });
            });
        }
    });
}

#[test]
fn what_cannot_serve_is_named() {
    let stand_in = StandIn::start("ancient");
    let native = stand_in.config(Via::Native);
    let sdk = |dll: &str| Transport::Sdk { dll: dll.into(), host: built("stand_in.exe") };
    let cases = [
        (Transport::Native, "too old"),
        (Transport::Es(r"C:\absent\es.exe".into()), "EVERYTHING_ES_EXE"),
        (sdk("Everything64.dll"), "absolute"),
        (sdk(r"C:\absent\Everything64.dll"), "cannot load"),
        (sdk(r"C:\Windows\System32\kernel32.dll"), "lacks"),
    ];
    for (transport, cause) in cases {
        let instance =
            native.instance.clone().filter(|_| !matches!(transport, Transport::Sdk { .. }));
        let config = EverythingConfig { transport, instance, owners: None, ..native.clone() };
        let error = find(&config, "x").unwrap_err();
        assert!(is(&error, ErrorKind::Unavailable, cause), "{error}");
    }
}
