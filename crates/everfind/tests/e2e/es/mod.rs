//! `everfind es`: the command line of es.exe.

mod recorded;
mod rules;
