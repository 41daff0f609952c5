//! Reads the types that a page receives.
//!
//! A derived `Deserialize` is compiled again for each `flatten` and tag around it, which came to a
//! sixth of the browser's runtime. These types are picked out of one parsed [`Value`] instead. Only
//! the gateway writes them, so a failure needs no explanation.

use std::{mem, sync::Arc};

use serde_json::{Map, Value};

/// A type that can be moved out of JSON. Implement it with [`decode!`](crate::decode!).
pub trait Decode: Sized {
    /// Gives `None` if `json` is not what `Serialize` writes.
    fn decode(json: &mut Value) -> Option<Self>;
}

/// Reads a value from its JSON text. Unlike `Deserialize`, it links nothing to explain a failure.
pub fn parse<T: Decode>(json: &str) -> Option<T> {
    T::decode(&mut json.parse().ok()?)
}

/// Takes the fields of a JSON object.
pub trait Fields {
    /// The value under `key`.
    fn entry(&mut self, key: &str) -> Option<&mut Value>;

    /// A field that must be there.
    fn required<T: Decode>(&mut self, key: &str) -> Option<T> {
        T::decode(self.entry(key)?)
    }

    /// A field that is left out when it has its default.
    fn optional<T: Decode + Default>(&mut self, key: &str) -> Option<T> {
        self.entry(key).map_or_else(|| Some(T::default()), T::decode)
    }
}

impl Fields for Value {
    // Among so few keys, a search is quicker than a hash.
    fn entry(&mut self, key: &str) -> Option<&mut Value> {
        self.as_object_mut()?.iter_mut().find(|(name, _)| *name == key).map(|(_, value)| value)
    }
}

/// Implements [`Decode`], and `Deserialize` through it, from an expression or a list of words.
///
/// ```
/// use agui_protocol::decode;
///
/// struct Order { id: u64, size: Size }
/// enum Size { Small, Large }
/// decode!(Order, json => Self { id: json.required("id")?, size: json.required("size")? });
/// decode!(Size { Small = "small", Large = "large" });
///
/// let order: Order = serde_json::from_str(r#"{"id":7,"size":"large"}"#)?;
/// assert!(matches!(order, Order { id: 7, size: Size::Large }));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! decode {
    ($type:ident, $json:ident => $value:expr) => {
        impl $crate::decode::Decode for $type {
            fn decode($json: &mut serde_json::Value) -> Option<Self> {
                #[allow(unused_imports)]
                use $crate::decode::{Decode, Fields};
                Some($value)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                let mut json = <serde_json::Value as serde::Deserialize>::deserialize(source)?;
                let message = concat!("not a valid ", stringify!($type));
                $crate::decode::Decode::decode(&mut json)
                    .ok_or_else(|| serde::de::Error::custom(message))
            }
        }
    };
    ($type:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        // Fails to compile when a variant has no word.
        const _: fn($type) = |($($type::$variant)|*)| ();
        $crate::decode!($type, json => match json.as_str()? {
            $($word => Self::$variant,)*
            _ => return None,
        });
    };
}

macro_rules! plain {
    ($($type:ty: $json:ident => $value:expr;)*) => {$(
        impl Decode for $type {
            fn decode($json: &mut Value) -> Option<Self> {
                $value
            }
        }
    )*};
}

plain! {
    Value: json => Some(json.take());
    Map<String, Value>: json => json.as_object_mut().map(mem::take);
    String: json => if let Value::String(text) = json { Some(mem::take(text)) } else { None };
    Arc<str>: json => json.as_str().map(Into::into);
    crate::SlotName: json => json.as_str()?.parse().ok();
    bool: json => json.as_bool();
    u64: json => json.as_u64();
    u32: json => json.as_u64()?.try_into().ok();
    usize: json => json.as_u64()?.try_into().ok();
}

impl<T: Decode> Decode for Option<T> {
    fn decode(json: &mut Value) -> Option<Self> {
        if json.is_null() { Some(None) } else { T::decode(json).map(Some) }
    }
}

impl<T: Decode> Decode for Arc<T> {
    fn decode(json: &mut Value) -> Option<Self> {
        T::decode(json).map(Self::new)
    }
}

impl<T: Decode> Decode for Box<T> {
    fn decode(json: &mut Value) -> Option<Self> {
        T::decode(json).map(Self::new)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(json: &mut Value) -> Option<Self> {
        let mut items = Self::new();
        for item in json.as_array_mut()? {
            items.push(T::decode(item)?);
        }
        Some(items)
    }
}

impl<A: Decode, B: Decode> Decode for (A, B) {
    fn decode(json: &mut Value) -> Option<Self> {
        let [first, second] = &mut json.as_array_mut()?[..] else { return None };
        Some((A::decode(first)?, B::decode(second)?))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Content, Frame, Op};

    fn comes_back<T: Decode + serde::Serialize>(samples: Value) {
        for sample in samples.as_array().unwrap() {
            let decoded = T::decode(&mut sample.clone()).unwrap_or_else(|| panic!("{sample}"));
            assert_eq!(serde_json::to_value(decoded).unwrap(), *sample);
        }
    }

    #[test]
    fn optional_fields_are_read_back() {
        comes_back::<Content>(json!([
            { "format": "image", "content": { "src": "data:", "alt": "图" } },
            { "format": "tool", "content": { "name": "n", "status": "done", "args": 1, "result": [] } },
            { "format": "question", "content": { "title": "t", "description": "d", "approved": false } },
            { "format": "form",
              "content": { "schema": {}, "initial": 1, "answer": 2, "errors": {}, "round": 3 } },
            { "format": "component",
              "content": { "type": "t", "props": {}, "actions": ["a"], "loading": true, "refused": true } },
            { "format": "run",
              "content": { "id": "r", "agent": "a", "status": "failed", "outside": true, "event": 4 } },
        ]));
        comes_back::<Op>(json!([
            { "op": "append", "id": "b", "format": "reasoning", "content": "c", "state": "paused",
              "by": "r", "dependsOn": ["a"], "typeset": [[u64::MAX, "<b>"]], "keep": 1 },
            { "op": "revise", "id": "b", "by": "r", "deltas": [
                { "at": 1, "set": "data", "key": "/a", "value": null },
                { "at": 2, "set": "answer", "key": "k" },
            ] },
        ]));
        let meta = json!({ "streamId": "s", "seq": 2, "prev": 1, "ts": 3 });
        comes_back::<Frame>(json!([
            { "meta": meta, "type": "heartbeat" },
            { "meta": meta, "type": "ack", "payload": { "key": "k" } },
            { "meta": meta, "type": "error",
              "payload": { "code": "too-fast", "message": "m", "line": 1, "field": "f" } },
        ]));
    }

    #[test]
    fn a_wrong_shape_is_refused() {
        for mut wrong in [
            json!(null),
            json!({ "op": "shuffle" }),
            json!({ "op": "mark", "id": "b" }),
            json!({ "op": "delete", "id": 1 }),
        ] {
            assert_eq!(Op::decode(&mut wrong), None);
        }
    }
}
