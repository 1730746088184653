//! Finds the skill that `everfind install` hands to agent hosts, and sets how the program is linked.

fn main() {
    find_skill();
    link_at_a_fixed_address();
    println!("cargo::rerun-if-changed=build.rs");
}

/// A position-independent program rewrites every pointer in its constant data at each start. With
/// the PDF reader's tables that costs more than a search does. The stack, the heap and the libraries
/// are still placed at random.
fn link_at_a_fixed_address() {
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let is_static = target("FEATURE").contains("crt-static");
    if target("OS") == "linux" && target("ENV") == "gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

/// `SKILL.md` here is a link, which `cargo package` turns into a copy. A checkout on Windows may
/// turn it into a line of text, so there the repository's own file is used.
fn find_skill() {
    // From `src/install/`. An absolute path would go wrong when the sources move and the cache stays.
    let is_packaged = std::path::Path::new("Cargo.toml.orig").exists();
    let skill = if is_packaged { "../../SKILL.md" } else { "../../../../skills/everfind/SKILL.md" };
    println!("cargo::rustc-env=EVERFIND_SKILL={skill}");
}
