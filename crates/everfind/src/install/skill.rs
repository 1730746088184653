//! The skill's file in a host's folder. A skill that the user manages is never changed.

use super::change::Change;
use super::error::Error;
use super::host::{Host, SERVER_NAME};
use super::plan::Plan;

const TEXT: &str = include_str!(env!("EVERFIND_SKILL"));
/// Every release's skill contains this, which distinguishes an outdated copy from the user's own.
const MARKER: &str = "<!-- everfind manages this file";

pub fn install(host: Host, plan: &mut Plan) -> Result<(), Error> {
    replace(host, Some(TEXT), plan)
}

pub fn uninstall(host: Host, plan: &mut Plan) -> Result<(), Error> {
    replace(host, None, plan)
}

fn replace(host: Host, text: Option<&str>, plan: &mut Plan) -> Result<(), Error> {
    let Some(skills) = host.paths()?.skills else { return Ok(()) };
    let folder = skills.join(SERVER_NAME);
    let skill = Change::read(folder.join("SKILL.md"))?;
    let is_linked = folder.is_symlink() || skill.path.is_symlink();
    if is_linked || skill.before.as_ref().is_some_and(|text| !text.contains(MARKER)) {
        plan.warnings.push(format!(
            "The skill in {} is yours, not everfind's, so it was not changed.",
            folder.display()
        ));
        return Ok(());
    }
    plan.add(Change { after: text.map(str::to_owned), ..skill })
}
