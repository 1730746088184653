//! Writing and searching Everything's file lists.

use serde_json::{Value, json};

use crate::support::{Run, Tree};

/// Exported by Everything's own command line.
const REAL: &str = include_str!("../fixtures/everything-export.efu");

const CLEAN: &str = "Filename,Size,Date Modified,Attributes\r\n\
    \"D:\\사진\\\",,133591104000000000,16\r\n\
    \"D:\\사진\\a, b.jpg\",1234567,133591104000000000,33\r\n";

fn run(list: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let tree = Tree::new();
    tree.write("list.efu", list);
    tree.run([arguments, &["--file-list", "list.efu"]].concat())
}

fn items(list: impl AsRef<[u8]>) -> Value {
    run(list, &["search", "--json", "-l"]).success().json()["items"].take()
}

#[test]
fn a_list_from_windows_is_searched_anywhere_and_marked_stale() {
    let answer = run(REAL, &["search", "--json", "*.tsx"]).success().json();
    assert_eq!(answer["items"], json!([r"C:\zq9\web\App.tsx"]));
    assert_eq!(answer["freshness"], "stale");
    assert!(answer["notes"][0].as_str().unwrap().contains("list.efu"));
    assert_eq!(run(REAL, &["count"]).stdout, format!("{}\n", REAL.lines().count() - 1));
}

#[test]
fn paths_sizes_and_dates_in_a_list_mean_what_they_did_on_its_machine() {
    let found = |query| run(REAL, &["search", query]).success().stdout;
    assert_eq!(found(r"parent:c:\zq9\hollow file:"), "C:\\zq9\\hollow\\.keep\n");
    assert_eq!(found("util/domain*"), "C:\\zq9\\src\\util\\domain.rs\n");
    assert_eq!(found("size:=16777217"), "C:\\zq9\\media\\clip.mp4\n");
    assert_eq!(found("dm:2023-12-31 file:"), "C:\\zq9\\My Documents\\Annual Report 2023.pdf\n");
    assert_eq!(found("dc:2023-12-31 file:"), "C:\\zq9\\My Documents\\Annual Report 2023.pdf\n");
}

#[test]
fn fields_take_a_listed_path_apart_as_its_own_system_would() {
    let fields = ["search", "--json", "--fields", "name,folder,extension"];
    let answer = run("Filename\nD:\\v1.2\\notes\n", &fields).success().json();
    let parts = json!({
        "path": r"D:\v1.2\notes", "name": "notes", "folder": r"D:\v1.2", "extension": ""
    });
    assert_eq!(answer["items"], json!([parts]));
}

#[test]
fn a_scope_is_a_folder_of_the_list() {
    let inside = run(REAL, &["search", "--in", r"c:\ZQ9\hollow\"]).success();
    assert_eq!(inside.lines(), [r"C:\zq9\hollow\inner", r"C:\zq9\hollow\.keep"]);
    assert!(run(REAL, &["search", "--in", r"C:\zq9\holow"]).error().contains("holow"));
    let tallies = run(REAL, &["count", "--by", "folder", "--json", "--in", r"C:\zq9"]).json();
    assert_eq!(tallies["groups"][0]["key"], r"C:\zq9\media");
}

#[test]
fn depths_count_from_the_folder_that_holds_the_whole_list() {
    let list = "Filename\n/mnt/usb/a/b/c\n/mnt/usb/a-old/d\n/mnt/usb/top\n";
    assert_eq!(run(list, &["search", "depth:1"]).lines(), ["/mnt/usb/top"]);
    assert_eq!(run("Filename\n\\\\one\\a\n\\\\two\\b\n", &["count"]).stdout, "2\n");
}

#[test]
fn contents_cannot_be_searched_in_a_list() {
    assert!(run(REAL, &["search", "content:x"]).error().contains("content"));
}

#[test]
fn shares_addresses_and_unix_paths_are_printed_as_listed() {
    let paths = [r"\\nas\share\a", "ftp://host/b", "/home/me/c", "E:/slashed/d"];
    assert_eq!(run(format!("Filename\n{}", paths.join("\n")), &["search"]).lines(), paths);
}

#[test]
fn relative_paths_start_at_the_folder_of_the_list() {
    let tree = Tree::new();
    tree.write("lists/music.efu", "Filename\nalbum\\one.mp3\n..\\two.mp3\n");
    let found = tree.run(["search", "--file-list", "lists/music.efu"]).success();
    assert_eq!(found.lines(), [tree.text("lists/album/one.mp3"), tree.text("two.mp3")]);
}

#[test]
fn an_exported_list_answers_as_the_disk_did() {
    let odd: &[&str] = if cfg!(unix) { &["say \"hi\"\r\n ", r"back\slash"] } else { &[] };
    let tree = Tree::with_files([&["=1+1", "한글/a,b.txt", "empty/"], odd].concat());
    tree.write_sized("big", 5_000_000_000);
    tree.set_modified("big", "1985-05-01T12:00:00.123456Z");
    let list = tree.run(["search", "--format", "efu"]).success();
    assert!(list.stdout.starts_with(REAL.lines().next().unwrap()));
    assert!(list.stdout.contains("big\",5000000000,121282704001234560,"), "{list:?}");
    let sorted = |items: Value| {
        let mut items = items.as_array().unwrap().clone();
        items.iter_mut().for_each(|item| item["dateCreated"] = Value::Null);
        items.sort_by_key(Value::to_string);
        items
    };
    assert_eq!(
        sorted(items(list.bytes)),
        sorted(tree.search_with("", &["-l"]).json["items"].take())
    );
}

#[test]
fn a_list_as_people_save_it_reads_like_the_clean_one() {
    let expected = items(CLEAN);
    assert_eq!(expected[1]["path"], r"D:\사진\a, b.jpg");
    assert_eq!(expected[1]["size"], 1_234_567);
    assert_eq!(expected[1]["dateModified"], "2024-05-02T08:00:00+00:00");
    let separated = |mark| CLEAN.replace(", ", "\0").replace(',', mark).replace('\0', ", ");
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace("\r\n", "\r"),
        CLEAN.replace("\r\n", "\n,,,\n\n"),
        CLEAN.replace("Filename,Size,Date Modified", " FILE NAME ,size,date_modified"),
        format!("Files of the old laptop\n\n{CLEAN}{CLEAN}"),
        format!("sep=;\n{}", separated(";")),
        separated("\t"),
        separated(", "),
        CLEAN.replace("1234567", "\"1,234,567\"").replace(",33", ",RA"),
        CLEAN.replace("133591104000000000", "2024-05-02T17:00:00+09:00"),
        CLEAN.replace("133591104000000000", "2024-05-02 08:00"),
        CLEAN.replace("133591104000000000", "2024/5/2 8:00"),
        CLEAN.replace("133591104000000000", "2024/05/02 08:00:00"),
        CLEAN.replace("133591104000000000", "2024-05-02 17:00:00.000000000 +0900"),
        CLEAN.replace("Attributes", "Attributes,Note").replace(",33", ",33,filename"),
        format!("```csv\n{CLEAN}```\n"),
        CLEAN.replace("1234567", "1.234567E+06"),
        CLEAN.replace("133591104000000000", "2 May 2024 08:00:00"),
        CLEAN.replace(",33", ",33,check this one"),
        format!("{CLEAN}Total,1234567,,49"),
        format!("{CLEAN},,,\nGrand total: 2 files"),
        CLEAN.replace("133591104000000000", "02.05.2024 08:00"),
        format!("Size,Date Created,Filename\n{CLEAN}"),
        format!("{CLEAN}\"D:\\사진\\a, b.jpg\",1,,32"),
    ];
    for variant in variants {
        assert_eq!(items(&variant), expected, "{variant}");
    }
    let utf16 = format!("\u{feff}{CLEAN}");
    assert_eq!(
        items(utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        expected
    );
}

#[test]
fn a_list_that_could_be_misread_names_the_line_and_the_cause() {
    let long = format!("D:\\{},1,,32", "x".repeat(100_000));
    let faults: [(&[u8], &str); 9] = [
        (br"D:\a,1.5 MB,,32", "size `1.5 MB`"),
        (br"D:\a,1,01/02/2024,32", "date `01/02/2024`"),
        (br"D:\a,1,01/02/24,32", "date `01/02/24`"),
        (br"D:\a,1,1.33591E+17,32", "rounded by a spreadsheet"),
        (br"D:\a,b,1,,32", "put quotes"),
        (b"\"D:\\a,1,,32\r\n\"D:\\b\",1,,32", "quote"),
        (b"D:\\caf\xe9,1,,32", "not UTF-8"),
        (b"Holidays,1,,", "`Holidays`"),
        (long.as_bytes(), "bytes long"),
    ];
    for (line, cause) in faults {
        let message = run([CLEAN.as_bytes(), b"\r\n", line].concat(), &["search"]).error();
        assert!(message.contains("line 5: ") && message.contains(cause), "{message}");
    }
    assert!(run("Name,Size\na,1\n", &["search"]).error().contains("`Filename`"));
    for split in ["Filename\nD:\\a, b.jpg\n", "Filename,Size\n\"D:\\a\",1,234\n"] {
        assert!(run(split, &["search"]).error().contains("put quotes"));
    }
}

#[test]
fn a_list_past_the_size_limit_is_refused_unread() {
    let tree = Tree::new();
    tree.write_sized("list.efu", (2 << 30) + 1);
    assert!(tree.run(["count", "--file-list", "list.efu"]).error().contains("over 2 GB"));
}

#[test]
fn a_list_tells_vendored_entries_by_their_names_and_says_that_it_has_no_git_rules() {
    let list = r"Filename
C:\app\main.py
C:\app\.git\HEAD
C:\app\env\pyvenv.cfg
C:\app\env\lib\six.py
C:\app\node_modules\a\index.js";
    assert_eq!(run(list, &["count", "vendored:"]).stdout, "3\n");
    let project = run(list, &["search", "project:"]).success();
    assert_eq!(project.lines(), [r"C:\app\main.py"]);
    assert!(project.stderr.contains("only `.git`"), "{}", project.stderr);
}

#[test]
fn our_own_csv_is_a_list_too() {
    for names in [&["=1+1", "app/app", "한글/a,b.txt", "empty/"][..], &["only"]] {
        let tree = Tree::with_files(names);
        let list = tree.run(["search", "--format", "csv"]).success().stdout;
        assert_eq!(run(&list, &["search", "--format", "csv"]).success().stdout, list);
    }
}

#[test]
fn in_everythings_csv_export_the_path_is_the_folder() {
    let list = r#"Name,Path,Size,Date Modified
"app","C:\app",7,5/2/2024 2:05:00 PM
"empty","C:\app",,5/13/2024 8:00:00 AM
"Path","C:\",1,5/2/2024 12:00 AM
"#;
    assert_eq!(run(list, &["search", "file:"]).lines(), [r"C:\app\app", r"C:\Path"]);
    assert_eq!(run(list, &["search", "folder:"]).lines(), [r"C:\app\empty"]);
    assert_eq!(items(list)[1]["dateModified"], "2024-05-02T14:05:00+00:00");
    let day_first = list.replace("5/13/", "13/5/");
    assert_eq!(items(day_first)[1]["dateModified"], "2024-02-05T14:05:00+00:00");
    let alone = "Name,Path,Size,Date Modified\napp,C:\\app,7,\n";
    assert_eq!(run(alone, &["search"]).lines(), [r"C:\app\app"]);
    assert_eq!(run("Path,Filename\n/a,b\n", &["search"]).lines(), ["/a/b"]);
}

#[test]
fn among_relative_paths_a_total_is_told_from_a_file_of_that_name() {
    let count = |last| run(format!("Filename,Size\na,1\nb,2\n{last}\n"), &["count"]).stdout;
    assert_eq!([count("Total,3"), count("total,40")], ["2\n", "3\n"]);
}

#[test]
fn high_attribute_bits_are_kept_and_mean_nothing_to_a_search() {
    for bit in 24..32 {
        let mask = 1_u32 << bit | 0x20;
        let list = format!("Filename,Attributes\nD:\\a,{mask}\n");
        assert_eq!(items(&list)[0]["attributes"], format!("0x{mask:08X}"));
        let again = run(&list, &["search", "project:", "--format", "efu"]).success();
        assert!(again.stdout.ends_with(&format!(",{mask}\r\n")), "{again:?}");
    }
}
