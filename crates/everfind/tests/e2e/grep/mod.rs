//! `everfind grep`, with the real `rg` as the oracle.

mod behaviour;
mod generated;

use crate::support::{Run, Runnable, Tree};

fn grep(tree: &Tree, arguments: &[&str]) -> Run {
    tree.command(["grep"]).args(arguments).run()
}

fn git(tree: &Tree, arguments: &[&str]) {
    tree.program("git").args(arguments).run().success();
}
