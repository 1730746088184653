//! Which drives on Windows get no watch, because its open handle would keep them from being ejected.

const DRIVE_REMOVABLE: u32 = 2;
const DRIVE_CDROM: u32 = 5;
const BUS_FIREWIRE: i32 = 4;
const BUS_USB: i32 = 7;

/// A hard disk on USB calls itself fixed, so only its bus tells.
pub fn is_removable(drive_type: u32, bus: Option<i32>) -> bool {
    matches!(drive_type, DRIVE_REMOVABLE | DRIVE_CDROM)
        || matches!(bus, Some(BUS_FIREWIRE | BUS_USB))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usb_disk_is_removable_though_it_calls_itself_fixed() {
        let (fixed, sata, sd, nvme) = (3, Some(11), Some(12), Some(17));
        assert!(is_removable(fixed, Some(BUS_USB)) && is_removable(DRIVE_REMOVABLE, sd));
        assert!([sata, sd, nvme, None].into_iter().all(|bus| !is_removable(fixed, bus)));
    }
}
