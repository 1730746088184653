//! Every function and modifier, once. The parser, the guard, the help and the manual read this.

use super::file_types::{ARCHIVES, AUDIO, DOCUMENTS, PICTURES, PROGRAMS, VIDEO};
use super::keyword::Role::{self, *};
use super::keyword::{Switch as S, is_same_name};
use crate::language::Cost::{self, Disk, Indexed, Narrowing};
use crate::language::{Keyword, Modifiers as M};
use crate::{Dupes as D, Field, Flags, Property as P, Relation};

impl Keyword {
    /// Looks a name up, ignoring case, `-` and `_`.
    pub fn named(name: &str) -> Option<&'static Keyword> {
        KEYWORDS.iter().find(|keyword| keyword.names.iter().any(|known| is_same_name(known, name)))
    }
}

/// The keyword that `text` starts with, and its spelling there, from any `?` to the colon.
pub(crate) fn leading_keyword(text: &str) -> Option<(&'static Keyword, &str)> {
    let written = &text[..=text.bytes().take(64).position(|byte| byte == b':')?];
    let name = &written[usize::from(written.starts_with('?'))..written.len() - 1];
    Some((Keyword::named(name.strip_suffix('*').unwrap_or(name))?, written))
}

const fn row(
    names: &'static [&'static str],
    role: Role,
    cost: Cost,
    example: &'static str,
    summary: &'static str,
) -> Keyword {
    Keyword { names, cost, example, summary, role }
}

/// The modifiers, then the functions.
#[rustfmt::skip]
pub static KEYWORDS: &[Keyword] = &[
    row(&["case"], On(M::CASE), Indexed, "case:README", "Letter case must agree."),
    row(&["diacritics"], On(M::DIACRITICS), Indexed, "diacritics:café", "Accents must agree."),
    row(&["path"], On(M::PATH), Narrowing, "path:src", "Test the path, not the name alone."),
    row(&["file", "files"], On(M::FILE), Indexed, "file:main", "Files only."),
    row(&["folder", "folders"], On(M::FOLDER), Indexed, "folder:src", "Folders only."),
    row(&["wfn", "wholefilename", "exact", "whole"], On(M::WHOLE), Indexed, "wfn:main.rs",
        "The whole name; with a separator, the whole path."),
    row(&["ww", "wholeword"], On(M::WHOLE_WORD), Indexed, "ww:main",
        "A whole word. Letters and digits form words; `_` splits them."),
    row(&["startwith"], On(M::START), Indexed, "startwith:main", "At the start of the name."),
    row(&["endwith"], On(M::END), Indexed, "endwith:.rs", "At the end of the name."),
    row(&["prefix"], On(M::PREFIX), Indexed, "prefix:rep", "At the start of a word."),
    row(&["suffix"], On(M::SUFFIX), Indexed, "suffix:port", "At the end of a word."),
    row(&["ignorepunc", "ignorepunctuation"], On(M::IGNORE_PUNCTUATION), Indexed,
        "ignorepunc:leftpad", "Skip punctuation."),
    row(&["ignorews", "ignorewhitespace"], On(M::IGNORE_WHITESPACE), Indexed,
        "ignorews:annualreport", "Skip spaces."),
    row(&["regex"], On(M::REGEX), Indexed, r"regex:^main\.(rs|py)$",
        "A Perl-style regular expression, up to the next unquoted space."),
    row(&["wildcards"], On(M::WILDCARDS), Narrowing, "wildcards:content:*TODO*later*",
        "A pattern for the whole text. Contents take wildcards only with this."),
    row(&["from-disk"], On(M::FROM_DISK), Disk, "from-disk:size:>1mb",
        "Everything reads the property from the disk."),
    row(&["nocase"], Off(M::CASE), Indexed, "nocase:readme", "Ignore letter case."),
    row(&["nodiacritics"], Off(M::DIACRITICS), Indexed, "nodiacritics:cafe", "Ignore accents."),
    row(&["nopath"], Off(M::PATH), Indexed, "nopath:src", "Test the name alone."),
    row(&["nowfn", "nowholefilename", "noexact", "nowhole"], Off(M::WHOLE), Indexed, "nowfn:m*n",
        "Wildcards may match part of the name."),
    row(&["noww", "nowholeword"], Off(M::WHOLE_WORD), Indexed, "noww:port", "Part of a word."),
    row(&["noregex"], Off(M::REGEX), Indexed, "noregex:main", "Not a regular expression."),
    row(&["nowildcards"], Off(M::WILDCARDS), Indexed, "nowildcards:what?",
        "`*`, `?`, brackets and braces are text."),
    row(&["nofileonly"], Off(M::FILE), Indexed, "nofileonly:main", "Undo `file:`."),
    row(&["nofolderonly"], Off(M::FOLDER), Indexed, "nofolderonly:src", "Undo `folder:`."),
    row(&["ascii", "noascii", "utf8"], Hint, Indexed, "ascii:main",
        "These tune Everything's speed, and change no answer."),

    row(&["ext"], Extensions, Narrowing, "ext:ts;tsx",
        "Files with one of these extensions; with no value, files that have none."),
    row(&["extension"], Text(Field::Extension), Narrowing, "extension:ts",
        "Text in the extension."),
    row(&["name"], Text(Field::Name), Indexed, "name:main", "Text in the name."),
    row(&["filename"], NameOrPath, Indexed, "filename:main",
        "Text in the name; with a separator, in the path."),
    row(&["fuzzy"], Fuzzy, Narrowing, "fuzzy:usrprofctl",
        "Letters in order, a typo, pinyin or Hangul initials. The best match comes first."),
    row(&["stem"], Text(Field::Stem), Indexed, "wfn:stem:main",
        "Text in the name without its last extension."),
    row(&["filelist"], WholeNames, Indexed, "filelist:main.rs;lib.rs",
        "Any of these whole names, accents included."),
    row(&["len"], Number(P::NameLength), Indexed, "len:>20", "The name's length in UTF-16 units."),
    row(&["in"], Inside, Indexed, "!in:node_modules", "Below a folder of exactly this name."),
    row(&["parent", "infolder", "nosubfolders"], Parent, Narrowing, "parent:~/notes",
        "Directly in this folder, given by an absolute path or from `./`."),
    row(&["ancestor"], Ancestor, Indexed, "ancestor:~/notes",
        "Anywhere below this folder, given by an absolute path or from `./`."),
    row(&["parentname"], Text(Field::ParentName), Indexed, "parentname:src",
        "Text in the name of the folder that holds it."),
    row(&["depth", "parents"], Number(P::Depth), Indexed, "depth:<=2",
        "Levels below the scope, whose children are at 1."),
    row(&["root"], Switch(S::Root), Indexed, "!root:",
        "The scope itself, which is never among the results."),
    row(&["size"], Size, Narrowing, "size:>1mb", "Bytes; for a folder, the sum of its contents."),
    row(&["dm", "datemodified"], Date(P::Modified), Narrowing, "dm:today", "The modified time."),
    row(&["dc", "datecreated"], Date(P::Created), Narrowing, "dc:thisyear", "The created time."),
    row(&["da", "dateaccessed"], Date(P::Accessed), Narrowing, "da:last7days",
        "The accessed time."),
    row(&["rc", "recentchange", "daterecentlychanged"], Date(P::RecentChange), Narrowing,
        "rc:last10mins", "When the journal saw it created, written or renamed."),
    row(&["attrib", "attributes"], Attributes, Indexed, "attrib:H",
        "Has all of these attribute letters."),
    row(&["empty"], Switch(S::Empty), Indexed, "empty:", "Folders with no children."),
    row(&["child"], Related(Relation::Child), Indexed, "child:package.json",
        "Folders with a child whose name matches."),
    row(&["descendant"], Related(Relation::Descendant), Indexed, "descendant:*.rs",
        "Folders with an entry anywhere below whose name matches."),
    row(&["sibling"], Related(Relation::Sibling), Indexed, "sibling:Cargo.toml",
        "Entries that share a folder with another whose name matches."),
    row(&["childcount"], Number(P::Children), Indexed, "childcount:>3",
        "Folders by their number of children."),
    row(&["childfilecount"], Number(P::ChildFiles), Indexed, "childfilecount:1",
        "Folders by their number of child files."),
    row(&["childfoldercount"], Number(P::ChildFolders), Indexed, "childfoldercount:0",
        "Folders by their number of child folders."),
    row(&["ignored"], Switch(S::Flagged(Flags::IGNORED)), Indexed, "!ignored:",
        "What git ignores, and `.git`."),
    row(&["vendored"], Switch(S::Flagged(Flags::VENDORED)), Indexed, "vendored:",
        "What lies in `node_modules`, or in a folder that holds `pyvenv.cfg` or `CACHEDIR.TAG`."),
    row(&["project"], Switch(S::Project), Indexed, "project: package.json",
        "What is neither ignored nor vendored."),
    row(&["audio"], Switch(S::Type(AUDIO)), Indexed, "audio:", "Sound files, by extension."),
    row(&["video"], Switch(S::Type(VIDEO)), Indexed, "video:", "Video files, `.ts` included."),
    row(&["pic", "image"], Switch(S::Type(PICTURES)), Indexed, "pic:", "Pictures."),
    row(&["doc"], Switch(S::Type(DOCUMENTS)), Indexed, "doc:", "Documents, and some source code."),
    row(&["zip"], Switch(S::Type(ARCHIVES)), Indexed, "zip:", "Archives."),
    row(&["exe", "executable"], Switch(S::Type(PROGRAMS)), Indexed, "exe:",
        "Windows programs and scripts."),
    row(&["content", "utf8content"], Text(Field::Content), Disk, "ext:rs content:TODO",
        "Text in the file, read from the disk after every other term."),
    row(&["dupe"], Dupes, Indexed, "dupe:name;size",
        "Shares its name, or the listed `name`, `stem`, `size`, `dm` and `content`, with another match."),
    row(&["sizedupe"], Switch(S::Dupes(D::SIZE)), Indexed, "sizedupe:", "As `dupe:size`."),
    row(&["namepartdupe"], Switch(S::Dupes(D::STEM)), Indexed, "namepartdupe:", "As `dupe:stem`."),
    row(&["outermost"], Switch(S::Outermost), Indexed, "outermost: wfn:node_modules",
        "Drop matches that lie inside other matches."),
    row(&["count"], Count, Indexed, "count:10",
        "Keep only this many matches; this also limits the total."),
    row(&["sort"], Sort, Indexed, "sort:size", "Override the order."),

    row(&["runcount"], Foreign, Indexed, "runcount:>3", "How often it was opened from Everything."),
    row(&["dr", "daterun"], Foreign, Indexed, "dr:today", "When it was opened from Everything."),
    row(&["type"], Foreign, Indexed, "type:document", "Text in Windows' description of its type."),
    // Only a row's first name is sent, so the others must mean just the same.
    row(&["ansicontent", "contenta"], Foreign, Disk, "ansicontent:TODO",
        "Contents, in the system's code page."),
    row(&["asciicontent"], Foreign, Disk, "asciicontent:TODO", "Contents, as ASCII."),
    row(&["utf16content"], Foreign, Disk, "utf16content:TODO", "Contents, as UTF-16."),
    row(&["utf16becontent"], Foreign, Disk, "utf16becontent:TODO",
        "Contents, as big-endian UTF-16."),
    row(&["binarycontent"], Foreign, Disk, "binarycontent:MZ", "Contents, as bytes."),
    row(&["bytestreamcontent"], Foreign, Disk, "bytestreamcontent:MZ", "Contents, as bytes."),
    row(&["octetstreamcontent"], Foreign, Disk, "octetstreamcontent:MZ", "Contents, as bytes."),
    row(&["adsansi", "alternatedatastreamansi"], Foreign, Disk, "adsansi:ZoneId",
        "Alternate data streams, in the system's code page."),
    row(&["adshex", "alternatedatastreamhex"], Foreign, Disk, "adshex:5a",
        "Alternate data streams, in hexadecimal."),
    row(&["adstextplain", "alternatedatastreamtextplain"], Foreign, Disk, "adstextplain:ZoneId",
        "Alternate data streams, as plain text."),
    row(&["adsutf8", "alternatedatastreamutf8"], Foreign, Disk, "adsutf8:ZoneId",
        "Alternate data streams, as UTF-8."),
    row(&["adsutf16", "alternatedatastreamutf16"], Foreign, Disk, "adsutf16:ZoneId",
        "Alternate data streams, as UTF-16."),
    row(&["adsutf16be", "alternatedatastreamutf16be"], Foreign, Disk, "adsutf16be:ZoneId",
        "Alternate data streams, as big-endian UTF-16."),
];
