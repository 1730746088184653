//! A test's own daemon, as a process, and a client that stays connected to it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Answer, Tree, wait_until};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Daemon(pub i32);

impl Daemon {
    #[track_caller]
    pub fn of(tree: &Tree) -> Daemon {
        Daemon(tree.status()["daemon"]["pid"].as_i64().expect("a daemon runs") as i32)
    }

    pub fn signal(self, signal: Signal) {
        kill_process(Pid::from_raw(self.0).unwrap(), signal).unwrap();
    }

    /// `kill -9`.
    pub fn kill(self) {
        self.signal(Signal::KILL);
        self.await_exit();
    }

    #[track_caller]
    pub fn await_exit(self) {
        wait_until("the daemon exits", || !self.is_running());
    }

    pub fn is_running(self) -> bool {
        self.threads("State").iter().any(|state| !state.starts_with(['Z', 'X']))
    }

    /// Does something while the daemon is stopped, so that it meets all the events at once.
    pub fn paused<T>(self, meanwhile: impl FnOnce() -> T) -> T {
        struct Resume(Pid);
        impl Drop for Resume {
            fn drop(&mut self) {
                let _ = kill_process(self.0, Signal::CONT);
            }
        }
        self.signal(Signal::STOP);
        let _resume = Resume(Pid::from_raw(self.0).unwrap());
        wait_until("it has stopped", || self.threads("State").iter().all(|s| s.starts_with('T')));
        meanwhile()
    }

    /// Waits for a second in which none of its threads wakes, which a daemon that ticks never has.
    #[track_caller]
    pub fn await_rest(self) {
        let switches = || ["voluntary_ctxt_switches", "State"].map(|field| self.threads(field));
        wait_until("the daemon is at rest", || {
            let before = switches();
            std::thread::sleep(Duration::from_millis(1100));
            before == switches() && before[1].iter().all(|state| state.starts_with('S'))
        });
    }

    /// The CPU time that it has used, in hundredths of a second.
    pub fn cpu_ticks(self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0)).unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(11).unwrap().parse().unwrap()
    }

    /// The kernel's count of its inotify watches on indexed folders, so less the one on its home.
    pub fn watches(self) -> usize {
        self.count_in_fdinfo("inotify wd:") - 1
    }

    /// The kernel's count of its fanotify marks on single folders.
    pub fn marks(self) -> usize {
        self.count_in_fdinfo("fanotify ino:")
    }

    /// Its inotify instances and fanotify groups.
    pub fn queues(self) -> usize {
        let targets = self.list("fd").filter_map(|path| fs::read_link(path).ok());
        targets.filter(|target| target.to_string_lossy().contains("notify")).count()
    }

    fn count_in_fdinfo(self, text: &str) -> usize {
        let files = self.list("fdinfo").filter_map(|path| fs::read_to_string(path).ok());
        files.map(|info| info.matches(text).count()).sum()
    }

    /// The entries of a folder in its part of `/proc`.
    pub fn list(self, folder: &str) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(format!("/proc/{}/{folder}", self.0));
        entries.into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// One field of each thread's status.
    pub fn threads(self, field: &str) -> Vec<String> {
        let value = |line: &str| Some(line.strip_prefix(field)?.strip_prefix(':')?.trim().into());
        let statuses = self.list("task").filter_map(|t| fs::read_to_string(t.join("status")).ok());
        statuses.filter_map(|status| status.lines().find_map(value)).collect()
    }
}

/// The socket in a state folder.
#[track_caller]
pub fn socket(state: &Path) -> PathBuf {
    let mut paths = fs::read_dir(state).unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.extension().is_some_and(|e| e == "sock")).expect("there is a socket")
}

/// `everfind mcp` on the whole tree, which keeps its connection between calls.
pub struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
    root: PathBuf,
    id: u32,
}

impl Server {
    pub fn start(tree: &Tree) -> Server {
        Server::of_program(tree, crate::support::EVERFIND.as_ref())
    }

    pub fn of_program(tree: &Tree, program: &Path) -> Server {
        let mut command = tree.program(program);
        command.args(["mcp", "--root", &tree.text("")]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut server = Server { process, replies, root: tree.root().into(), id: 0 };
        let client = json!({"name": "test", "version": "0"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        server.call("initialize", hello);
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    /// Asks again and again, with no pause, until the answer will do.
    pub fn insist(&mut self, query: &str, will_do: impl Fn(&Answer) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !will_do(&self.search(query)) {
            assert!(Instant::now() < deadline, "gave up asking for {query}");
        }
    }

    pub fn search(&mut self, query: &str) -> Answer {
        let call = json!({"name": "everything_search", "arguments": {"query": query}});
        Answer::new(self.call("tools/call", call)["structuredContent"].take(), &self.root)
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.id, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn send(&mut self, message: Value) {
        let requests = self.process.stdin.as_mut().unwrap();
        requests.write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
