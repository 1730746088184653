//! Scans a batch of folders, on several threads where that pays.

use std::sync::LazyLock;

use everfind_query::RawPath;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::diff::DirDiff;
use super::folder::Scanner;
use super::job::{Job, ScanFlags};

/// A batch with fewer `stat` calls than this is done before other threads would wake up.
const MIN_PARALLEL_COST: usize = 64;

/// Not the queries' pool, so that a crawl never keeps a query waiting.
pub static CRAWLERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| thread_pool("crawler"));

pub fn thread_pool(name: &'static str) -> Option<ThreadPool> {
    ThreadPoolBuilder::new().thread_name(move |_| name.to_owned()).build().ok()
}

/// The result of each job, in order. `pool` is asked for only if the batch is large.
pub fn scan_all<'a>(
    scanner: &Scanner,
    jobs: &[(RawPath, Job)],
    pool: impl FnOnce() -> Option<&'a ThreadPool>,
) -> Vec<Option<DirDiff>> {
    let cost = |(_, job): &(RawPath, Job)| {
        let lists =
            job.flags.intersects(ScanFlags::LIST | ScanFlags::PROMOTE | ScanFlags::RECURSIVE);
        if lists { MIN_PARALLEL_COST } else { job.names.len() + 8 }
    };
    let scan = |(path, job): &(RawPath, Job)| scanner.scan(path, job);
    match (jobs.iter().map(cost).sum::<usize>() >= MIN_PARALLEL_COST).then(pool).flatten() {
        Some(pool) => pool.install(|| jobs.par_iter().with_max_len(4).map(scan).collect()),
        None => jobs.iter().map(scan).collect(),
    }
}
