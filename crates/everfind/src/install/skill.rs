//! The skill's file in a host's folder. One that the user keeps there is never touched.

use super::{Change, Error, Host, NAME, Plan};

const TEXT: &str = include_str!(env!("EVERFIND_SKILL"));
/// Starts a line of every release's skill, and so tells an outdated copy from the user's own.
const MARK: &str = "<!-- everfind manages this file";

pub fn install(host: Host, plan: &mut Plan) -> Result<(), Error> {
    replace(host, Some(TEXT), plan)
}

pub fn uninstall(host: Host, plan: &mut Plan) -> Result<(), Error> {
    replace(host, None, plan)
}

fn replace(host: Host, text: Option<&str>, plan: &mut Plan) -> Result<(), Error> {
    let Some(skills) = host.places()?.skills else { return Ok(()) };
    let folder = skills.join(NAME);
    let skill = Change::read(folder.join("SKILL.md"))?;
    let is_linked = folder.is_symlink() || skill.path.is_symlink();
    if is_linked || skill.before.as_ref().is_some_and(|text| !text.contains(MARK)) {
        plan.warnings.push(format!("The skill in {} is yours, and was kept.", folder.display()));
        return Ok(());
    }
    plan.add(Change { after: text.map(str::to_owned), ..skill })
}
