//! The mount table on Linux, from `/proc/self/mountinfo`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use everfind_query::RawPath;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{AtFlags, CWD, StatxFlags};

use super::table::{Mount, MountKind, MountTable};
use crate::paths;

const PSEUDO: &str = "autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs \
                      efivarfs fusectl hugetlbfs mqueue nfsd nsfs proc pstore rpc_pipefs \
                      securityfs selinuxfs sysfs tracefs";
/// Those known to send an event for every change. Any other is treated as a network filesystem is.
const LOCAL: &str = "apfs aufs bcachefs cramfs ecryptfs erofs exfat ext2 ext3 ext4 f2fs hfs hfsplus \
                     iso9660 jffs2 jfs lxfs minix msdos nilfs2 ntfs ntfs3 overlay ramfs reiserfs \
                     romfs rootfs squashfs tmpfs ubifs udf ufs vfat wslfs xfs";
/// FUSE filesystems for which each listing is a request to a cloud service, and each read a download.
const CLOUD: &str = "blobfuse blobfuse2 gcsfuse geesefs google-drive-ocamlfuse goofys gvfsd-fuse \
                     kio-fuse mountpoint-s3 onedriver rclone s3fs";

/// The table as of now. Unless the kernel flags a change, that costs one `poll`.
pub fn current() -> Arc<MountTable> {
    CACHE.lock().table(false)
}

/// The table, read again. The kernel flags no change when a folder above a mount point is renamed.
pub fn reload() -> Arc<MountTable> {
    CACHE.lock().table(true)
}

static CACHE: LazyLock<Mutex<TableCache>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct TableCache {
    file: Option<File>,
    text: Vec<u8>,
    table: Arc<MountTable>,
}

impl TableCache {
    fn table(&mut self, forces_read: bool) -> Arc<MountTable> {
        let is_flagged = self.file.as_ref().is_none_or(|file| {
            poll(&mut [PollFd::new(file, PollFlags::PRI)], Some(&Timespec::default())) != Ok(0)
        });
        // The same text may stand for a new mount, so a flag always makes a new table.
        if (is_flagged || forces_read)
            && let Ok(text) = self.read()
            && (is_flagged || text != self.text)
        {
            (self.table, self.text) = (Arc::new(parse(&text)), text);
        }
        self.table.clone()
    }

    /// After an error the file is opened again, so that the next call tries again.
    fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut file = self.file.take().map_or_else(|| File::open("/proc/self/mountinfo"), Ok)?;
        let mut text = Vec::with_capacity(16 << 10);
        file.rewind()?;
        file.read_to_end(&mut text)?;
        self.file = Some(file);
        Ok(text)
    }
}

/// A number that differs each time something is mounted at `point`, even the same thing. Before
/// Linux 6.8 the numbers are reused.
pub fn mount_id(point: &RawPath) -> u64 {
    let flags = AtFlags::STATX_DONT_SYNC | AtFlags::NO_AUTOMOUNT;
    let wanted = StatxFlags::from_bits_retain(libc::STATX_MNT_ID_UNIQUE) | StatxFlags::MNT_ID;
    rustix::fs::statx(CWD, point.as_bytes(), flags, wanted).map_or(0, |stat| stat.stx_mnt_id)
}

fn parse(text: &[u8]) -> MountTable {
    let lines: Vec<Line> = text.lines().filter_map(Line::parse).collect();
    let mut children = HashMap::<&[u8], Vec<&Line>>::new();
    let ids: HashSet<_> = lines.iter().map(|line| line.id).collect();
    for line in &lines {
        let is_top = line.parent == line.id || !ids.contains(line.parent);
        children.entry(if is_top { b"" } else { line.parent }).or_default().push(line);
    }
    // A mount is hidden by a sibling above it, and by a child at its own point.
    let (mut reachable, mut waiting) = (Vec::new(), vec![&b""[..]]);
    while let Some(siblings) =
        waiting.pop().map(|id| children.get(id).map_or(&[][..], Vec::as_slice))
    {
        let points: HashSet<_> = siblings.iter().map(|line| line.mount.point.as_bytes()).collect();
        for line in siblings {
            let point = &line.mount.point;
            // The folder above `/a` is spelled `/`.
            let mut above = paths::steps(point).map(|(folder, _)| &point.0[..folder.len().max(1)]);
            if !above.any(|folder| points.contains(folder)) {
                waiting.push(line.id);
                let inner = children.get(line.id).into_iter().flatten();
                if !inner.into_iter().any(|child| child.mount.point == *point) {
                    reachable.push(line.mount.clone());
                }
            }
        }
    }
    MountTable(reachable)
}

struct Line<'a> {
    id: &'a [u8],
    parent: &'a [u8],
    mount: Mount,
}

impl Line<'_> {
    fn parse(line: &[u8]) -> Option<Line<'_>> {
        let (front, back) = line.split_once_str(" - ")?;
        let [id, parent, device, subtree, point, ..] = front.split_str(" ").collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let [full_type, source] = [0, 1].map(|at| back.split_str(" ").nth(at).unwrap_or_default());
        // A FUSE filesystem that gives no subtype has its name as the source.
        let (filesystem, subtype) = full_type.split_once_str(".").unwrap_or((full_type, source));
        let has = |list: &str, wanted: &[u8]| list.split(' ').any(|it| it.as_bytes() == wanted);
        let is_in = |list| has(list, filesystem);
        let kind = match () {
            () if is_in(PSEUDO) => MountKind::Pseudo,
            () if is_in(LOCAL) => MountKind::Local,
            () if is_in("btrfs zfs") => MountKind::Snapshotting,
            () => MountKind::Remote,
        };
        let is_skipped = filesystem == b"fuse" && has(CLOUD, subtype);
        let source = [device, subtree].concat();
        let mount = Mount { point: unescape(point), kind, is_skipped, source };
        Some(Line { id, parent, mount })
    }
}

fn unescape(point: &[u8]) -> RawPath {
    // The backslash goes last, so that what it yields is not read as an escape again.
    let escapes = [(r"\040", " "), (r"\011", "\t"), (r"\012", "\n"), (r"\134", r"\")];
    let plain =
        escapes.iter().fold(point.to_vec(), |text, (code, plain)| text.replace(code, plain));
    RawPath(plain.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOUNTS: &[u8] = br"21 1 8:1 / / rw - ext4 /dev/sda1 rw
22 21 0:5 / /proc rw - proc proc rw
23 21 0:30 /@home /home rw shared:2 - btrfs /dev/sda2 rw
24 23 0:41 / /home/me/My\040Drive rw - fuse.rclone drive: rw
25 21 0:42 / /mnt/a/b rw - nfs4 server:/b rw
26 21 0:43 / /mnt/a rw - tmpfs tmpfs rw
27 21 0:44 / /net rw - autofs auto rw
28 27 0:45 / /net rw - nfs server:/ rw
";

    fn path(text: &str) -> RawPath {
        text.as_bytes().into()
    }

    #[test]
    fn a_path_lies_in_the_mount_that_is_on_top() {
        let table = parse(MOUNTS);
        assert_eq!(table.kind_at(&path("/process")), MountKind::Local);
        assert_eq!(table.kind_at(&path("/proc/1")), MountKind::Pseudo);
        assert_eq!(table.kind_at(&path("/home/me/My Drive/x")), MountKind::Remote);
        assert_eq!(table.kind_at(&path("/mnt/a/b")), MountKind::Local);
        assert_eq!(table.kind_at(&path("/net/x")), MountKind::Remote);
    }

    #[test]
    fn a_filesystem_of_an_unknown_type_is_not_trusted_to_send_events() {
        for name in ["fakeowner", "wekafs", "virtiofs", "fuseblk", "ext"] {
            let line = format!("29 21 0:46 / /work rw - {name} /run/host rw\n");
            let table = parse(&[MOUNTS, line.as_bytes()].concat());
            assert_eq!(table.kind_at(&path("/work/app")), MountKind::Remote, "{name}");
        }
    }

    #[test]
    fn cloud_drives_are_skipped_and_other_remote_mounts_are_not() {
        for (mounted, expected) in [
            ("fuse.rclone gdrive:", true),
            ("fuse.onedriver onedriver", true),
            ("fuse.gvfsd-fuse gvfsd-fuse", true),
            ("fuse mountpoint-s3", true),
            ("fuse.sshfs me@host:", false),
            ("fuse.gocryptfs /home/me/.vault", false),
            ("nfs4 rclone", false),
        ] {
            let line = format!("29 23 0:46 / /home/me/x rw,nosuid shared:9 - {mounted} rw\n");
            let table = parse(&[MOUNTS, line.as_bytes()].concat());
            let (home, point) = (path("/home/me"), path("/home/me/x"));
            assert_eq!(crate::skipped::is_skipped(&table, &home, &point), expected, "{mounted}");
            assert_eq!(table.kind_at(&point), MountKind::Remote);
        }
    }

    #[test]
    fn a_mount_over_the_root_hides_the_earlier_ones() {
        let table = parse(&[MOUNTS, b"29 21 0:46 / / rw - tmpfs tmpfs rw\n"].concat());
        assert_eq!(table.0.iter().map(|mount| &mount.source).collect::<Vec<_>>(), [b"0:46/"]);
    }

    #[test]
    fn snapshots_are_only_suspected_where_the_filesystem_makes_them() {
        let table = parse(MOUNTS);
        assert!(table.holds_snapshots(&path("/home/.snapshots")));
        assert!(!table.holds_snapshots(&path("/home/me")));
        assert!(!table.holds_snapshots(&path("/srv/.snapshots")));
    }
}
