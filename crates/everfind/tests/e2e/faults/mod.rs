//! Answers stay true whatever happens to the disk, the daemon or the index.
//!
//! `FAULTS_WATCHER` sets `EVERFIND_WATCHER` for these tests. Those that mount something need root
//! and `--include-ignored`; `.ci/steps/faults` runs every combination.

mod rig;

mod absent_drives;
mod budget;
mod changes;
mod churn;
mod clients;
mod confinement;
mod embedding;
mod exclude;
mod hard_links;
mod journal;
mod lifetime;
mod limits;
mod marks;
mod mounts;
mod moves;
mod odd_trees;
mod overflow;
mod permissions;
mod priorities;
mod remote;
mod replay;
mod restarts;
mod roots;
mod store;
mod strangers;
mod unwatched;
mod upgrades;
