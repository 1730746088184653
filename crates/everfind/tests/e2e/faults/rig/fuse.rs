//! A FUSE filesystem that stands in for a network mount: it shows another folder, which changes
//! with no event, and it can stop responding.
//!
//! The test's own process must not touch the mount while it hangs. Then nothing can stay stuck: the
//! hang ends on drop, and if the process is killed, the kernel aborts the connection.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, UNIX_EPOCH};

use fuser::{BackgroundSession, Config, Errno, FileAttr, FileHandle, FileType, Filesystem};
use fuser::{Generation, INodeNo, LockOwner, OpenFlags, Request};
use fuser::{ReplyAttr, ReplyData, ReplyDirectory, ReplyEntry};
use parking_lot::Mutex;

use super::Mounts;

pub struct Remote {
    delay: Arc<AtomicU64>,
    _session: BackgroundSession,
}

impl Remote {
    /// Shows `server` at `point`, which is in the tree.
    pub fn mount(mounts: &Mounts, server: &Path, point: &str) -> Remote {
        Remote::mount_as("mirror", mounts, server, point)
    }

    /// The same, under the name of a FUSE program.
    pub fn mount_as(name: &str, mounts: &Mounts, server: &Path, point: &str) -> Remote {
        let mut config = Config::default();
        config.mount_options.push(fuser::MountOption::FSName(name.into()));
        mounts.tree.mkdir(point);
        let delay = Arc::new(AtomicU64::new(0));
        let mirror = Mirror { paths: Mutex::new(vec![server.into()]), delay: delay.clone() };
        let session = fuser::spawn_mount(mirror, mounts.tree.path(point), &config);
        Remote { delay, _session: session.unwrap() }
    }

    pub fn set_hanging(&self, hanging: bool) {
        self.set_delay(if hanging { u64::MAX } else { 0 });
    }

    /// How many milliseconds each request takes, those that are waiting included.
    pub fn set_delay(&self, delay: u64) {
        self.delay.store(delay, Ordering::SeqCst);
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.set_hanging(false);
    }
}

struct Mirror {
    /// By inode number, from 1.
    paths: Mutex<Vec<PathBuf>>,
    delay: Arc<AtomicU64>,
}

impl Mirror {
    /// Every request starts here, so here is where they hang.
    fn path(&self, inode: INodeNo) -> PathBuf {
        let began = Instant::now();
        while began.elapsed() < Duration::from_millis(self.delay.load(Ordering::SeqCst)) {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.paths.lock()[inode.0 as usize - 1].clone()
    }

    fn attributes(&self, path: PathBuf) -> Option<FileAttr> {
        let file = fs::metadata(&path).ok()?;
        let mut paths = self.paths.lock();
        let index = paths.iter().position(|known| *known == path).unwrap_or_else(|| {
            paths.push(path);
            paths.len() - 1
        });
        Some(FileAttr {
            ino: INodeNo(index as u64 + 1),
            size: file.len(),
            blocks: 0,
            atime: UNIX_EPOCH,
            mtime: file.modified().ok()?,
            ctime: UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32),
            crtime: UNIX_EPOCH,
            kind: if file.is_dir() { FileType::Directory } else { FileType::RegularFile },
            perm: file.mode() as u16 & 0o777,
            nlink: 1,
            uid: file.uid(),
            gid: file.gid(),
            rdev: 0,
            flags: 0,
            blksize: 512,
        })
    }
}

impl Filesystem for Mirror {
    /// Reading a file named `trap` starts a hang.
    fn read(
        &self,
        _: &Request,
        inode: INodeNo,
        _: FileHandle,
        offset: u64,
        _: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        if self.path(inode).ends_with("trap") {
            self.delay.store(u64::MAX, Ordering::SeqCst);
        }
        let contents = fs::read(self.path(inode)).unwrap_or_default();
        reply.data(contents.get(offset as usize..).unwrap_or_default());
    }

    fn lookup(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        match self.attributes(self.path(parent).join(name)) {
            Some(found) => reply.entry(&Duration::ZERO, &found, Generation(0)),
            None => reply.error(Errno::ENOENT),
        }
    }

    fn getattr(&self, _: &Request, inode: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        match self.attributes(self.path(inode)) {
            Some(found) => reply.attr(&Duration::ZERO, &found),
            None => reply.error(Errno::ENOENT),
        }
    }

    fn readdir(
        &self,
        _: &Request,
        inode: INodeNo,
        _: FileHandle,
        skip: u64,
        mut reply: ReplyDirectory,
    ) {
        let entries = fs::read_dir(self.path(inode)).into_iter().flatten().flatten();
        for (next, entry) in (1..).zip(entries).skip(skip as usize) {
            if let Some(found) = self.attributes(entry.path())
                && reply.add(found.ino, next, found.kind, entry.file_name())
            {
                break;
            }
        }
        reply.ok();
    }
}
