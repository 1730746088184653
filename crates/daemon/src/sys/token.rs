//! On Windows: whether a daemon that a process starts would serve the user's other programs.

const JOB_BREAKAWAY_OK: u32 = 0x800;
const JOB_SILENT_BREAKAWAY_OK: u32 = 0x1000;
const JOB_KILL_ON_CLOSE: u32 = 0x2000;

/// An elevated process can list other folders than its user's ordinary ones, so it counts as
/// someone else.
#[derive(PartialEq, Eq)]
pub struct User {
    pub sid: Vec<u8>,
    pub is_elevated: bool,
}

impl User {
    /// Whether its daemon would refuse the programs of the same user's desktop.
    pub fn shuts_out(&self, desktop: &User) -> bool {
        self.sid == desktop.sid && self.is_elevated && !desktop.is_elevated
    }
}

/// Whether a job with these limits kills the processes that are started in it, with no way out.
pub fn is_fatal_job(limits: u32) -> bool {
    limits & (JOB_KILL_ON_CLOSE | JOB_BREAKAWAY_OK | JOB_SILENT_BREAKAWAY_OK) == JOB_KILL_ON_CLOSE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_elevated_shell_on_an_ordinary_desktop_shuts_others_out() {
        let user = |sid, is_elevated| User { sid: vec![sid], is_elevated };
        assert!(user(1, true).shuts_out(&user(1, false)));
        assert!(!user(1, false).shuts_out(&user(1, false)));
        assert!(!user(1, true).shuts_out(&user(1, true)), "User Account Control is off");
        assert!(!user(2, true).shuts_out(&user(1, false)), "that user has another folder");
    }

    #[test]
    fn a_job_that_can_be_left_is_harmless() {
        assert!(is_fatal_job(JOB_KILL_ON_CLOSE));
        assert!(!is_fatal_job(JOB_KILL_ON_CLOSE | JOB_BREAKAWAY_OK) && !is_fatal_job(0));
    }
}
