//! Reads and writes a data model by JSON pointer.
//!
//! Every function but [`join`] takes paths as `join` gives them: absolute, with no empty segment,
//! and `""` for the whole model.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::MAX_ITEMS;
use crate::block::json_bytes;

/// Why a path cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwritable {
    /// It leads through a string, a number or a boolean.
    Primitive,
    /// It names a member of a list by something other than an index.
    NotAnIndex,
    /// It has an index far past the end of its list.
    TooFar,
}

/// The absolute form of `path`, which is relative to the list item `item` unless it starts with `/`.
///
/// ```
/// use agui_protocol::a2ui::data::join;
///
/// assert_eq!(join("/orders/2", "total"), "/orders/2/total");
/// assert_eq!(join("/orders/2", "/user//name/"), "/user/name");
/// ```
pub fn join(item: &str, path: &str) -> String {
    let mut joined = String::with_capacity(item.len() + path.len() + 1);
    if !path.starts_with('/') {
        joined.push_str(item);
    }
    for segment in path.split('/').filter(|segment| !segment.is_empty() && path != ".") {
        joined.extend(["/", segment]);
    }
    joined
}

/// Whether `path` is `ancestor` or lies under it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a write to one path can change what is read at the other.
pub fn overlap(one: &str, other: &str) -> bool {
    is_within(one, other) || is_within(other, one)
}

/// Continues a 64-bit FNV-1a hash, which is the same on the server and in every browser.
pub fn fingerprint(seed: u64, text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(seed ^ 0xcbf2_9ce4_8422_2325, step)
}

/// The value at `path`.
pub fn get<'a>(root: &'a Value, path: &str) -> Option<&'a Value> {
    segments(path).try_fold(root, child)
}

/// Sets the value at `path`, creating its parents, or with no value removes it. A list keeps its
/// length.
///
/// # Errors
/// If the path does not fit the model, which then stays as it was.
pub fn write(root: &mut Value, path: &str, value: Option<Value>) -> Result<(), Unwritable> {
    let Some((parent, last)) = path.rsplit_once('/') else {
        *root = value.filter(|value| !value.is_null()).unwrap_or_else(|| Map::new().into());
        return Ok(());
    };
    match value {
        Some(value) => {
            reach(root, path)?;
            *make(root, path) = value;
        }
        None if get(root, path).is_none() => {}
        None => match make(root, parent) {
            Value::Object(map) => drop(map.shift_remove(&*key(last))),
            list => *make_child(list, last) = Value::Null,
        },
    }
    Ok(())
}

/// The part of `path` that holds all that a write changes: up to the first parent that it creates.
pub(crate) fn reach<'a>(root: &Value, path: &'a str) -> Result<&'a str, Unwritable> {
    let (mut node, mut end, mut reach) = (Some(root), 0, path.len());
    for segment in segments(path) {
        let length = match node {
            Some(Value::Array(_)) if index(segment).is_none() => {
                return Err(Unwritable::NotAnIndex);
            }
            Some(Value::Array(items)) => items.len(),
            Some(Value::Object(_)) => usize::MAX,
            Some(_) => return Err(Unwritable::Primitive),
            None => 0,
        };
        if index(segment).is_some_and(|index| index > length.max(MAX_ITEMS)) {
            return Err(Unwritable::TooFar);
        }
        end += 1 + segment.len();
        node = node.and_then(|node| child(node, segment)).filter(|node| !node.is_null());
        if node.is_none() {
            reach = reach.min(end);
        }
    }
    Ok(&path[..reach])
}

/// The share of the model's size that a write which [reaches](reach) `path` can change.
pub(super) fn bytes_at(root: &Value, path: &str) -> usize {
    let Some((parent, last)) = path.rsplit_once('/') else { return json_bytes(root) };
    let (bytes, blank) = (get(root, path).map(json_bytes), json_bytes(&Value::Null));
    match get(root, parent) {
        Some(Value::Array(items)) => items.len() * blank + bytes.map_or(0, |bytes| bytes - blank),
        _ => bytes.map_or(0, |bytes| key(last).len() + bytes),
    }
}

/// What takes back a write that [reaches](reach) `path`. It holds only what the write replaces.
pub(super) fn restorer(root: &Value, path: &str, removes: bool) -> impl Fn(&mut Value) + use<> {
    let (old, path) = (get(root, path).cloned(), path.to_owned());
    let place = path.rsplit_once('/').and_then(|(parent, last)| match get(root, parent)? {
        Value::Array(items) => Some(items.len()),
        Value::Object(map) if removes => map.keys().position(|name| *name == key(last)),
        _ => None,
    });
    move |root| {
        let Some((parent, last)) = path.rsplit_once('/') else {
            return *root = old.clone().unwrap_or_default();
        };
        match (make(root, parent), old.clone(), place) {
            (Value::Array(items), None, Some(length)) => items.truncate(length),
            (Value::Object(map), None, _) => drop(map.shift_remove(&*key(last))),
            (Value::Object(map), Some(old), Some(place)) => {
                map.shift_insert(place, key(last).into(), old);
            }
            (parent, old, _) => *make_child(parent, last) = old.unwrap_or_default(),
        }
    }
}

/// The index that a segment spells, in the one way that RFC 6901 allows.
pub(crate) fn index(segment: &str) -> Option<usize> {
    let is_digits = !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit());
    let is_index = is_digits && (segment == "0" || !segment.starts_with('0'));
    is_index.then(|| segment.parse().unwrap_or(usize::MAX))
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').skip(1)
}

fn key(segment: &str) -> Cow<'_, str> {
    if segment.contains('~') {
        segment.replace("~1", "/").replace("~0", "~").into()
    } else {
        segment.into()
    }
}

fn child<'a>(parent: &'a Value, segment: &str) -> Option<&'a Value> {
    match parent {
        Value::Array(items) => items.get(index(segment)?),
        _ => parent.get(&*key(segment)),
    }
}

fn make<'a>(root: &'a mut Value, path: &str) -> &'a mut Value {
    segments(path).fold(root, make_child)
}

fn make_child<'a>(parent: &'a mut Value, segment: &str) -> &'a mut Value {
    let index = index(segment);
    if parent.is_null() {
        *parent = if index.is_some() { Value::Array(Vec::new()) } else { Map::new().into() };
    }
    match (parent, index) {
        (Value::Array(items), Some(index)) => {
            items.resize(items.len().max(index + 1), Value::Null);
            &mut items[index]
        }
        (Value::Object(map), _) => map.entry(key(segment)).or_insert(Value::Null),
        (primitive, _) => primitive,
    }
}
