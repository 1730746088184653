//! `everfind once`: one tool call from standard input, its result on standard output.
//!
//! It is for agents that have a shell but no MCP. Its request and exit codes are Everything_Mew's.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use everfind_core::CancelToken;
use serde_json::Value;

use crate::tools::{Arguments, Reply, Tool, Toolset, WORDING, Wording};
use everfind_core::escape::clipped;

const MAX_REQUEST_BYTES: usize = 65_536;
const KEYS: [&str; 3] = ["schemaVersion", "tool", "arguments"];
const EXAMPLE: &str = r#"{"schemaVersion":1,"tool":"everything_count","arguments":{"query":"a"}}"#;

/// Answers one request.
pub fn run(tools: everfind_core::Result<Box<dyn Toolset>>) -> ExitCode {
    let wording = tools.as_ref().map_or(&WORDING, |tools| tools.wording());
    let (tool, arguments) = match read_text().and_then(|text| parse(&text, wording)) {
        Ok(request) => request,
        Err(cause) => {
            eprintln!("ONESHOT_INVOCATION_ERROR\nThe request {cause}. Send one like {EXAMPLE}");
            return ExitCode::from(2);
        }
    };
    let reply = match &tools {
        Ok(tools) => tools.call(tool, &arguments, &CancelToken::default()),
        Err(error) => Reply::sentence(error.to_string()),
    };
    let is_error = reply.is_error;
    let mut stdout = io::stdout();
    let written = stdout.write_all(ascii(&reply.into_envelope().to_string()).as_bytes());
    let written = written.and_then(|()| stdout.flush());
    ExitCode::from(u8::from(is_error || written.is_err()))
}

/// Standard input as text. Like those of [`parse`], each error completes "The request ...".
fn read_text() -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| format!("cannot be read from standard input: {error}"))?;
    if bytes.len() > MAX_REQUEST_BYTES {
        return Err(format!("is over {MAX_REQUEST_BYTES} bytes long"));
    }
    // This follows a byte order mark. Without one, UTF-16 shows as NULs.
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err("is neither UTF-8 nor UTF-16 with a byte order mark".into()),
    }
}

fn parse(text: &str, wording: &Wording) -> Result<(Tool, Arguments), String> {
    if text.trim().is_empty() {
        return Err("on standard input is empty".into());
    }
    let json = serde_json::from_str(text).map_err(|error| format!("is not valid JSON: {error}"))?;
    let Value::Object(mut request) = json else { return Err("is not a JSON object".into()) };
    if let Some(key) = request.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("has the unknown key `{}`", clipped(key.as_bytes())));
    }
    let mut take = |key| request.remove(key).ok_or_else(|| format!("lacks the key `{key}`"));
    let shown = |value: &Value| clipped(value.to_string().as_bytes());
    let (version, tool, arguments) = (take("schemaVersion")?, take("tool")?, take("arguments")?);
    if version.as_u64() != Some(1) {
        return Err(format!("has the `schemaVersion` {}, not the integer 1", shown(&version)));
    }
    let tool = wording
        .tool(tool.as_str().unwrap_or_default())
        .map_err(|known| format!("names the tool {}, which is none of {known}", shown(&tool)))?;
    match arguments {
        Value::Object(arguments) => Ok((tool, arguments)),
        _ => Err("has `arguments` that are not a JSON object".into()),
    }
}

/// The same JSON in ASCII, which survives PowerShell's pipes whatever the console's code page.
fn ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}
