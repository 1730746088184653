//! The bytes of Everything's QUERY2 and LIST2 messages. Integers are little-endian.
//!
//! QUERY2 is seven `u32` (reply window, reply id, search flags, offset, limit, fields, sort) and
//! UTF-16 text that ends in a zero. LIST2 is five `u32` (total, count, offset, fields, sort), then
//! for each item its flags and the offset of its data. The data is packed, in the order of the
//! fields' bits; text is a length, UTF-16 units and a zero. Any process can send a reply, so every
//! offset and length is checked.

use everfind_query::{Error, RawPath};

use super::message::{Item, Reply, Request, field, malformed};

const IS_FOLDER: u32 = 1;
const IS_ROOT: u32 = 2;
const LIST_HEADER_BYTES: usize = 20;
const TEXTS: [u32; 4] = [field::NAME, field::PARENT, field::PATH, field::EXTENSION];
const NUMBERS: [u32; 4] = [field::SIZE, field::CREATED, field::MODIFIED, field::ACCESSED];

/// The search flags stay off, since the query's modifiers set every option.
pub fn encode_query(request: &Request, window: u32, id: u32) -> Vec<u8> {
    let header = [window, id, 0, request.offset, request.max_results, request.fields, request.sort];
    let text = request.text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes);
    header.into_iter().flat_map(u32::to_le_bytes).chain(text).collect()
}

/// The request in a QUERY2.
pub fn decode_query(bytes: &[u8]) -> Option<Request> {
    let mut reader = Reader(bytes);
    let [_, _, _, offset, max_results, fields, sort] = reader.numbers()?;
    let text = RawPath::from_utf16(units(reader.0).take_while(|unit| *unit != 0)).to_string();
    Some(Request { text, offset, max_results, fields, sort })
}

/// The reply in a LIST2.
pub fn decode_list(bytes: &[u8]) -> Result<Reply, Error> {
    let mut table = Reader(bytes);
    let [total, count, offset, fields, sort] =
        table.numbers().ok_or_else(|| malformed("it is shorter than its header"))?;
    if count as usize > table.0.len() / 8 || count > total {
        return Err(malformed("it has fewer items than its header says"));
    }
    // Items that shared their data would let a small reply take any amount of memory.
    let mut unread = table.0.len() - 8 * count as usize;
    let mut item = || {
        let [flags, start] = table.numbers()?;
        let data = bytes.get(start as usize..)?;
        let mut reader = Reader(data);
        let item = reader.item(flags, fields)?;
        unread = unread.checked_sub(data.len() - reader.0.len())?;
        Some(item)
    };
    let items: Option<_> = (0..count).map(|_| item()).collect();
    let items = items.ok_or_else(|| malformed("an item is truncated"))?;
    Ok(Reply { total, offset, fields, sort, items })
}

/// A reply as a LIST2.
pub fn encode_list(reply: &Reply) -> Vec<u8> {
    let mut table =
        vec![reply.total, reply.items.len() as u32, reply.offset, reply.fields, reply.sort];
    let mut data = Vec::new();
    for item in &reply.items {
        let flags = u32::from(item.is_folder) * IS_FOLDER + u32::from(item.is_root) * IS_ROOT;
        table.extend([flags, (LIST_HEADER_BYTES + 8 * reply.items.len() + data.len()) as u32]);
        let texts = [&item.name, &item.parent, &item.path, &item.extension];
        for (_, text) in TEXTS.iter().zip(texts).filter(|(bit, _)| reply.fields & **bit != 0) {
            let units = text.to_utf16();
            data.extend((units.len() as u32).to_le_bytes());
            data.extend(units.into_iter().chain([0]).flat_map(u16::to_le_bytes));
        }
        let numbers = [item.size, item.created, item.modified, item.accessed];
        for (_, number) in NUMBERS.iter().zip(numbers).filter(|(bit, _)| reply.fields & **bit != 0)
        {
            data.extend(number.unwrap_or(u64::MAX).to_le_bytes());
        }
        if reply.fields & field::ATTRIBUTES != 0 {
            data.extend(item.attributes.unwrap_or(u32::MAX).to_le_bytes());
        }
    }
    table.into_iter().flat_map(u32::to_le_bytes).chain(data).collect()
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn numbers<const N: usize>(&mut self) -> Option<[u32; N]> {
        let mut numbers = [0; N];
        for number in &mut numbers {
            *number = u32::from_le_bytes(self.bytes()?);
        }
        Some(numbers)
    }

    /// Fields above the attributes follow these, and are left unread.
    fn item(&mut self, flags: u32, fields: u32) -> Option<Item> {
        let (is_folder, is_root) = (flags & IS_FOLDER != 0, flags & IS_ROOT != 0);
        let mut item = Item { is_folder, is_root, ..Item::default() };
        let texts = [&mut item.name, &mut item.parent, &mut item.path, &mut item.extension];
        for (_, text) in TEXTS.iter().zip(texts).filter(|(bit, _)| fields & **bit != 0) {
            let [length] = self.numbers()?;
            *text =
                RawPath::from_utf16(units(self.0.split_off(..(length as usize).checked_mul(2)?)?));
            self.bytes::<2>()?;
        }
        let numbers = [&mut item.size, &mut item.created, &mut item.modified, &mut item.accessed];
        for (_, number) in NUMBERS.iter().zip(numbers).filter(|(bit, _)| fields & **bit != 0) {
            *number = Some(u64::from_le_bytes(self.bytes()?)).filter(|known| *known != u64::MAX);
        }
        if fields & field::ATTRIBUTES != 0 {
            let [attributes] = self.numbers()?;
            item.attributes = Some(attributes).filter(|known| *known != u32::MAX);
        }
        Some(item)
    }
}

fn units(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit))
}

#[cfg(test)]
mod tests;
