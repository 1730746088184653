//! `everfind es`: the command line of es.exe.

mod journal;
mod recorded;
mod rules;
