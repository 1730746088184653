//! End-to-end tests: the real binary on real folders, with a module for each topic.

mod support;

mod advice;
mod backend_choice;
mod changes;
mod command_line;
mod config;
#[cfg(unix)]
mod content_index;
mod disk_usage;
mod documents;
mod duplicates;
mod es;
#[cfg(windows)]
mod everything;
#[cfg(target_os = "linux")]
mod faults;
mod fd_habits;
mod file_lists;
#[cfg(unix)]
mod git;
#[cfg(unix)]
mod grep;
mod grep_tool;
mod hosts;
mod language;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod linked_folders;
mod login;
#[cfg(target_os = "linux")]
mod manual;
mod mcp;
mod mew;
mod mew_guard;
mod model;
#[cfg(unix)]
mod picker;
mod policy;
mod private;
mod programs;
mod purge;
#[cfg(unix)]
mod terminal;
mod tools;
mod usage;
mod visible_set;
#[cfg(windows)]
mod windows;
