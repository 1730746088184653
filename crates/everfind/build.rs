//! Finds the skill that `everfind install` hands to agent hosts.
//!
//! `SKILL.md` here is a link, which `cargo package` turns into a copy. A checkout on Windows may
//! turn it into a line of text, so there the repository's own file is used.

fn main() {
    // From `src/install/`. An absolute path would go wrong when the sources move and the cache stays.
    let is_packaged = std::path::Path::new("Cargo.toml.orig").exists();
    let skill = if is_packaged { "../../SKILL.md" } else { "../../../../skills/everfind/SKILL.md" };
    println!("cargo::rustc-env=EVERFIND_SKILL={skill}");
    println!("cargo::rerun-if-changed=build.rs");
}
