//! References inside a schema.

use serde_json::Value;

/// What a `$ref` points to in `root`, by JSON pointer or by anchor. Other documents are never read.
///
/// ```
/// let schema = serde_json::json!({"$defs": {"地址": {"type": "string"}}});
/// let target = agui_protocol::form::resolve(&schema, "#/$defs/%E5%9C%B0%E5%9D%80");
/// assert_eq!(target, Some(&schema["$defs"]["地址"]));
/// ```
pub fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let fragment = decode(reference.split_once('#').map_or("", |(_, fragment)| fragment))?;
    root.pointer(&fragment).or_else(|| anchored(root, &fragment))
}

fn decode(text: &str) -> Option<String> {
    let (mut decoded, mut bytes) = (Vec::new(), text.bytes());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? * 16 + digit()?) as u8 } else { byte });
    }
    String::from_utf8(decoded).ok()
}

fn anchored<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Object(members) = schema else {
        return schema.as_array()?.iter().find_map(|item| anchored(item, name));
    };
    members.iter().find_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("$anchor" | "$dynamicAnchor" | "$id", Value::String(own)) => {
            (own.trim_prefix('#') == name).then_some(schema)
        }
        _ => anchored(value, name),
    })
}
