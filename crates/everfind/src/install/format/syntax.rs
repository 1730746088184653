//! The edits that both formats support.

use serde_json::Value;

/// A parsed file that keeps its comments and layout.
pub trait Syntax {
    /// The data, without its layout.
    fn value(&self) -> Result<Value, String>;
    /// Sets a value, and creates the tables above it.
    fn set(&mut self, keys: &[&str], value: &Value);
    /// Removes a value, and its table if that leaves nothing in it.
    fn remove(&mut self, keys: &[&str]);
    /// The text of the file, with the edits.
    fn text(&self) -> String;
}
