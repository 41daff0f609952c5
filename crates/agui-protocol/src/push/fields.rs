//! Takes fields out of a JSON object, so that every error names the field and the fix.

use serde_json::{Map, Value};

use crate::{Code, Fault, Id, SlotName, fault::quote, limits::check_nesting, name::check_id};

pub(super) const MAX_DEPENDENCIES: usize = 64;
/// Counts end below 2^53, up to which a JavaScript number is exact.
pub(super) const COUNTS: f64 = 9e15;

/// An object being read. A field that is `null` counts as missing.
pub(super) struct Fields {
    /// The path to the object, with a dot at its end unless it is the root.
    prefix: String,
    map: Map<String, Value>,
}

impl Fields {
    pub fn root(value: Value) -> Result<Self, Fault> {
        match value {
            Value::Object(map) => Ok(Self { prefix: String::new(), map }),
            _ => Err(Code::Invalid.because("not an object; send one JSON object per line")),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.map.contains_key(name)
    }

    pub fn fault(&self, name: &str, message: &str) -> Fault {
        Code::Invalid.because(message).in_field(self.path(name))
    }

    pub fn unknown(&self, name: &str, got: &str, fix: &str) -> Fault {
        self.fault(name, &format!("{} is unknown; {fix}", quote(got)))
    }

    pub fn required<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self, &str) -> Result<Option<T>, Fault>,
        fix: &str,
    ) -> Result<T, Fault> {
        read(self, name)?.ok_or_else(|| self.fault(name, &format!("missing; {fix}")))
    }

    pub fn object(&mut self, name: &str) -> Result<Self, Fault> {
        if !self.has(name) {
            return Err(self.fault(name, "missing; give an object"));
        }
        self.optional_object(name)
    }

    pub fn optional_object(&mut self, name: &str) -> Result<Self, Fault> {
        let map = match self.take(name) {
            None => Map::new(),
            Some(Value::Object(map)) => map,
            Some(_) => return Err(self.fault(name, "not an object; give an object")),
        };
        Ok(Self { prefix: self.path(name) + ".", map })
    }

    pub fn string(&mut self, name: &str) -> Result<Option<String>, Fault> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(self.fault(name, "not a string; put it in quotes")),
        }
    }

    pub fn count(&mut self, name: &str) -> Result<Option<u64>, Fault> {
        // Some languages write every number with a point.
        let is_count = |number: &f64| number.fract() == 0.0 && (0.0..COUNTS).contains(number);
        let count = |value: Value| value.as_f64().filter(is_count).map(|number| number as u64);
        let fault = |fields: &Self| fields.fault(name, "not a count; give a whole number from 0");
        self.take(name).map(|value| count(value).ok_or_else(|| fault(self))).transpose()
    }

    pub fn flag(&mut self, name: &str) -> Result<bool, Fault> {
        let flag = self.take(name).map_or(Some(false), |value| value.as_bool());
        flag.ok_or_else(|| self.fault(name, "not a flag; give true or false"))
    }

    /// One of a few words, in any letter case.
    pub fn choice(&mut self, name: &str, words: &[&'static str]) -> Result<&'static str, Fault> {
        let got = self.string(name)?;
        let is_it = |word: &&&str| got.as_ref().is_some_and(|got| got.eq_ignore_ascii_case(word));
        words.iter().find(is_it).copied().ok_or_else(|| {
            let (others, last) = words.split_at(words.len() - 1);
            let fix = format!("use {} or {}", others.join(", "), last.concat());
            match &got {
                Some(got) => self.unknown(name, got, &fix),
                None => self.fault(name, &format!("missing; {fix}")),
            }
        })
    }

    pub fn slot(&mut self, name: &str) -> Result<Option<SlotName>, Fault> {
        let slot = self.string(name)?.map(SlotName::try_from).transpose();
        slot.map_err(|fault| fault.in_field(self.path(name)))
    }

    pub fn id(&mut self, name: &str) -> Result<Option<Id>, Fault> {
        self.string(name)?.map(|id| check_id(&id, &self.path(name)).map(|()| id.into())).transpose()
    }

    /// A list of ids, or a single one.
    pub fn ids(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        let items = match self.take(name) {
            None => return Ok(Vec::new()),
            Some(Value::Array(items)) => items,
            Some(item) => vec![item],
        };
        if items.len() > MAX_DEPENDENCIES {
            let message = format!("over the limit of {MAX_DEPENDENCIES} ids; list fewer");
            return Err(Code::TooLarge.because(message).in_field(self.path(name)));
        }
        let id = |item| match item {
            Value::String(id) => check_id(&id, &self.path(name)).map(|()| id),
            _ => Err(self.fault(name, "not a list of strings; give block ids or slot names")),
        };
        items.into_iter().map(id).collect()
    }

    pub fn json(&mut self, name: &str) -> Result<Option<Value>, Fault> {
        let value = self.take(name);
        value
            .iter()
            .try_for_each(check_nesting)
            .map_err(|fault| fault.in_field(self.path(name)))?;
        Ok(value)
    }

    /// The fields that nothing has read.
    pub fn rest(&mut self) -> Value {
        Value::Object(std::mem::take(&mut self.map))
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        self.map.swap_remove(name).filter(|value| !value.is_null())
    }

    fn path(&self, name: &str) -> String {
        [&self.prefix, name].concat()
    }
}
