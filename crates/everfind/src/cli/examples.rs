//! The examples that end each command's help.

pub const EVERFIND: &str = "\
Examples:
  everfind search '*.toml'          Find by name below this folder
  everfind index add ~              Search the whole home folder from now on
  everfind report                   Pick a file as you type, and open it
  everfind install claude --root ~  Give an agent the search tools";

pub const SEARCH: &str = "\
Examples:
  everfind search report 2024 ext:pdf            Both words in a PDF's name
  everfind search 'src/**/*.{ts,tsx}' project:   Not ignored, and not vendored
  everfind search 'size:>1gb' --sort size -l     The largest files first
  everfind search dm:today --in ~/notes          Modified today, in one folder
  everfind search ext:rs content:unsafe          Rust files that hold a text
  everfind search -e log -X wc -l                One command for all matches
  everfind search -e wav -x flac {} -o {.}.flac  A command for each match
  everfind search dupe:content 'size:>1mb' ~     Files with the same bytes
  everfind search --in /mnt/usb --format efu >usb.efu
  everfind search holiday --file-list usb.efu    That drive, while unplugged

Exit status: 0 if something matched, 1 if nothing did, 2 on an error or if the search was cut short.";

pub const PICK: &str = "\
Examples:
  everfind pick annual report                Start with a query; F1 gives help
  vim \"$(everfind pick)\"                     Captured, it prints the path
  everfind pick -0 ext:jpg | xargs -0 ls -l  Mark several with Tab

Exit status: 0 after a pick, 130 if you leave, 2 on an error.";

pub const INIT: &str = "\
Examples:
  eval \"$(everfind init bash)\"    In ~/.bashrc; likewise for zsh
  everfind init fish | source     In ~/.config/fish/config.fish
  everfind init powershell | Out-String | Invoke-Expression";

pub const COUNT: &str = "\
Examples:
  everfind count ext:py                 How many Python files
  everfind count --by extension         How many files of each type
  everfind count --by extension --sort size -n 10
                                        The ten types that hold the most bytes";

pub const DU: &str = "\
Examples:
  everfind du ~                  Walk through the home folder, largest first
  everfind du -n 10              Print the ten largest here
  everfind du /var --json        Exact bytes, for a script";

pub const CHANGES: &str = "\
Examples:
  everfind changes --since 10m project:          Less what git ignores
  everfind changes --kind deleted --since today  What did I delete?
  start=$(everfind changes --since now); ./install.sh
  everfind changes --since \"$start\"              All that the installer did
  everfind changes --follow ext:log              Watch as it happens

A ~ after a time says that it is approximate.
Exit status: 0, even if nothing changed; 2 on an error or if the answer was cut short.";

pub const STATUS: &str = "\
Examples:
  everfind status                   Is everything in order?
  everfind status ~/notes/plan.md   Why does no search find this?";

pub const INDEX: &str = "\
Examples:
  everfind index add ~              Search the home folder when no --in is given
  everfind index remove /mnt/usb    Forget a drive

Any other folder is indexed on first use, into a cache that never changes the default.";

pub const INSTALL: &str = "\
Examples:
  everfind install                           List the hosts on this machine
  everfind install claude --root ~/code      Let Claude Code search one folder
  everfind install codex --root ~ --dry-run  Show what would change";
