//! A client and a session joined directly, to test what a real index cannot be made to do.

use std::borrow::Cow;
use std::io::Write;
use std::ops::ControlFlow;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use everfind_live::{RootStatus, Status};
use everfind_query::{Anchor, Facets, Field, Pattern, Property, Relation, Warning};
use everfind_query::{
    CancelToken, Error, Filter, Flags, RawPath, Row, Search, SearchSummary, Sink,
};

use crate::client::connection::{Connection, ConnectionError};
use crate::protocol::{
    Call, DaemonInfo, HEARTBEAT_INTERVAL, Reply, Request, Response, RowRef, VERSION, frame,
};
use crate::server::session;

type Answer = Result<Response, Error>;

struct Scripted<F>(F);

impl<F: Fn(&CancelToken, &mut dyn Sink) -> Answer> session::Handler for Scripted<F> {
    fn execute(&self, _: &Call, cancel: &CancelToken, sink: &mut dyn Sink) -> Option<Answer> {
        Some(self.0(cancel, sink))
    }

    fn unreadable(&self, _: &Call) -> Vec<RawPath> {
        Vec::new()
    }
}

/// Returns once the session has ended, so a call that is never cancelled hangs the test.
fn with_session(
    daemon: impl Fn(&CancelToken, &mut dyn Sink) -> Answer + Send,
    client: impl FnOnce(Connection),
) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    ours.set_read_timeout(Some(HEARTBEAT_INTERVAL)).unwrap();
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(session::STACK_BYTES);
        thread.spawn_scoped(scope, move || session::serve(&theirs, &Scripted(daemon))).unwrap();
        client(Connection::new(ours));
    });
}

fn ask(connection: &mut Connection, sink: &mut dyn Sink) -> Answer {
    connection
        .call(&Call::Status, &CancelToken::default(), sink)
        .ok()
        .expect("the connection holds")
}

fn numbered(number: u64) -> Row {
    Row {
        path: [b"/caf\xe9/", number.to_string().as_bytes()].concat().as_slice().into(),
        flags: Flags::HIDDEN | Flags::VENDORED,
        depth: 2,
        size: Some(number),
        modified: Some(-1),
        created: None,
        accessed: Some(i64::MAX),
        ..Row::default()
    }
}

fn until_stopped(cancel: &CancelToken) -> Error {
    loop {
        match cancel.check() {
            Ok(()) => thread::sleep(Duration::from_millis(1)),
            Err(error) => return error,
        }
    }
}

#[test]
fn rows_of_many_batches_arrive_whole_and_in_order_call_after_call() {
    let rows: Vec<Row> = (0..20_000).map(numbered).collect();
    let daemon = |_: &CancelToken, sink: &mut dyn Sink| {
        assert!(rows.iter().try_for_each(|row| sink.row(row)).is_continue());
        Ok(Response::Done)
    };
    with_session(daemon, |mut connection| {
        for _ in 0..2 {
            let mut received = Vec::new();
            ask(&mut connection, &mut received).unwrap();
            assert!(received == rows);
        }
    });
}

#[test]
fn a_sink_that_has_had_enough_ends_the_rows_and_still_gets_the_total() {
    struct First(u32);
    impl Sink for First {
        fn row(&mut self, _: &Row) -> ControlFlow<()> {
            self.0 += 1;
            ControlFlow::Break(())
        }
    }
    let sent = AtomicU64::new(0);
    let daemon = |_: &CancelToken, sink: &mut dyn Sink| {
        let _ = (0..1_000_000)
            .try_for_each(|_| sink.row(&numbered(sent.fetch_add(1, Ordering::Relaxed))));
        Ok(Response::Search(SearchSummary { total: 1_000_000, ..SearchSummary::default() }))
    };
    with_session(daemon, |mut connection| {
        let mut first = First(0);
        let answer = ask(&mut connection, &mut first);
        assert!(matches!(answer, Ok(Response::Search(SearchSummary { total: 1_000_000, .. }))));
        assert_eq!(first.0, 1);
    });
    assert!(sent.into_inner() < 10_000);
}

#[test]
fn a_panic_is_an_error_and_the_next_call_is_answered() {
    let calls = AtomicU64::new(0);
    let daemon = |_: &CancelToken, _: &mut dyn Sink| {
        assert!(calls.fetch_add(1, Ordering::Relaxed) > 0, "this panic is meant");
        Ok(Response::Done)
    };
    with_session(daemon, |mut connection| {
        assert!(ask(&mut connection, &mut Vec::new()).unwrap_err().to_string().contains("a bug"));
        assert!(ask(&mut connection, &mut Vec::new()).is_ok());
    });
}

#[test]
fn cancelling_during_indexing_cancels_the_work_in_the_daemon() {
    struct CancelOnProgress(CancelToken);
    impl Sink for CancelOnProgress {
        fn row(&mut self, _: &Row) -> ControlFlow<()> {
            unreachable!()
        }
        fn indexing(&mut self, entries: u64) {
            assert_eq!(entries, 7);
            self.0.cancel();
        }
    }
    let daemon = |cancel: &CancelToken, sink: &mut dyn Sink| {
        sink.indexing(7);
        Err(until_stopped(cancel))
    };
    with_session(daemon, |mut connection| {
        let cancel = CancelToken::default();
        let ended = connection.call(&Call::Status, &cancel, &mut CancelOnProgress(cancel.clone()));
        assert!(matches!(ended, Err(ConnectionError::Cancelled(Error::Cancelled))));
    });
}

#[test]
fn the_deadline_reaches_the_daemon_which_may_still_send_what_it_has() {
    let daemon = |cancel: &CancelToken, _: &mut dyn Sink| {
        assert_eq!(until_stopped(cancel), Error::TimedOut);
        Ok(Response::Done)
    };
    with_session(daemon, |mut connection| {
        let cancel = CancelToken::default().within(3 * HEARTBEAT_INTERVAL);
        let ended = connection.call(&Call::Status, &cancel, &mut Vec::new());
        assert!(matches!(ended, Ok(Ok(Response::Done))));
    });
}

fn search_for(filter: Filter) -> Call<'static> {
    Call::Search(Cow::Owned(Search { filter, ..Search::default() }))
}

/// A daemon outlives an upgrade, and must never be sent frames that it would misread.
#[test]
fn the_frames_are_those_of_this_protocol_version() {
    let pattern = Pattern::literal(Anchor::Edge, "a", Anchor::Word);
    let filters = vec![
        Filter::Text(Field::Content, pattern),
        Filter::Number(Property::ChildFolders, 1..=2),
        Filter::Related(Relation::Sibling, Box::new(Filter::Foreign("b".into()))),
    ];
    let summary = SearchSummary {
        warnings: vec![Warning::Absent(RawPath::default())],
        facets: Some(Facets::default()),
        ..SearchSummary::default()
    };
    let info = DaemonInfo { pid: 1, version: "d".into(), uptime_seconds: 2, clients: 3 };
    let mut status = Status::default();
    status.roots.push(RootStatus::default());
    let row = numbered(4);
    let calls =
        [search_for(Filter::Any(filters)), Call::Shutdown].map(|call| Request::Call(call, None));
    let replies = [
        Reply::Row(RowRef::of(&row)),
        Reply::End(Ok(Response::Search(summary))),
        Reply::End(Ok(Response::Status(info, status))),
        Reply::End(Err(Error::TimedOut)),
        Reply::Unreadable(vec![RawPath::default()]),
    ];
    let frames = postcard::to_stdvec(&(calls, replies)).unwrap();
    let digest =
        frames.iter().fold(1_u64, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!(
        (VERSION, digest),
        (4, 15854582101315046908),
        "if the frames have changed, raise the version"
    );
}

#[test]
fn a_request_over_the_size_limit_is_refused_before_it_is_sent() {
    with_session(
        |_, _| Ok(Response::Done),
        |mut connection| {
            let call = search_for(Filter::Foreign("x".repeat(frame::MAX_REQUEST_BYTES)));
            let ended = connection.call(&call, &CancelToken::default(), &mut Vec::new());
            assert!(matches!(ended, Ok(Err(error)) if error.to_string().contains("too large")));
            assert!(ask(&mut connection, &mut Vec::new()).is_ok());
        },
    );
}

#[test]
fn a_reply_over_the_size_limit_is_refused_by_its_length_alone() {
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    ours.set_read_timeout(Some(HEARTBEAT_INTERVAL)).unwrap();
    theirs.write_all(&(frame::MAX_REPLY_BYTES as u32 + 1).to_le_bytes()).unwrap();
    let ended = Connection::new(ours).call(&Call::Status, &CancelToken::default(), &mut Vec::new());
    let Err(ConnectionError::Unavailable(cause)) = ended else {
        panic!("the daemon is still trusted")
    };
    assert!(cause.to_string().contains("over the limit of 1073741824"), "{cause}");
}

#[test]
fn a_filter_of_every_shape_is_decoded_as_it_was_encoded() {
    let text = Filter::Text(Field::Name, Pattern::literal(Anchor::Edge, "a", Anchor::Word));
    let any = Filter::Any(vec![Filter::NOTHING, !Filter::Flags(Flags::HIDDEN), text.clone()]);
    let related = Filter::Related(Relation::Child, Box::new(any));
    let size = Filter::Number(Property::Size, 1..=2);
    let filter = Filter::All(vec![text, related, Filter::Foreign("b".into()), size]);
    assert_eq!(frame::decode::<Filter>(&postcard::to_stdvec(&filter).unwrap()).unwrap(), filter);
}

#[test]
fn nesting_past_the_limit_is_refused_and_overflows_no_stack() {
    let encoded = postcard::to_stdvec(&!Filter::EVERYTHING).unwrap();
    let [2, all, 0, not] = encoded[..] else { panic!("{encoded:?} is not two nodes") };
    let decodes = |count: usize, nodes: &[u8]| {
        let bytes = [&postcard::to_stdvec(&count).unwrap(), nodes].concat();
        frame::decode::<Filter>(&bytes).is_ok()
    };
    let negated = |levels| decodes(levels + 1, &[vec![all, 0], vec![not; levels]].concat());
    assert_eq!([1023, 1024, 4_000_000].map(negated), [true, false, false]);
    // No filter, two filters, and operands that are missing.
    assert!(!decodes(0, &[]) && !decodes(2, &[all, 0, all, 0]));
    assert!(!decodes(1, &[not]) && !decodes(2, &[all, 0, all, 2]));
}
