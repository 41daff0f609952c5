//! Typed props, read from JSON.
//!
//! One declaration gives both the reader and the JSON Schema. Deriving `Deserialize` would do the
//! same, at several times the size in the browser.

use serde_json::{Map, Value};

/// A type that props are made of. Declare one with `props!` or `keywords!`.
pub trait Prop: Default {
    /// Reads a value, if it has the right type. A missing field is left at its default, because
    /// A2UI binds props to data that may still be on its way. The schema is what requires one.
    fn read(value: &Value) -> Option<Self>;
}

/// A component's props. With the feature `schema` they also have a JSON Schema.
#[cfg(feature = "schema")]
pub trait Props: Prop + schemars::JsonSchema {}
#[cfg(feature = "schema")]
impl<T: Prop + schemars::JsonSchema> Props for T {}

/// A component's props. With the feature `schema` they also have a JSON Schema.
#[cfg(not(feature = "schema"))]
pub trait Props: Prop {}
#[cfg(not(feature = "schema"))]
impl<T: Prop> Props for T {}

/// Declares a struct of props. Its names are camelCase in JSON, the comments on its fields are what
/// a model reads, and `#[schema(…)]` takes what `#[schemars(…)]` does.
macro_rules! props {
    ($(#[doc = $about:literal])* $vis:vis struct $name:ident {
        $($(#[doc = $doc:literal])* $(#[schema($($rule:tt)*)])? $open:vis $field:ident: $type:ty,)*
    }) => {
        $(#[doc = $about])*
        #[derive(Default)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "schema", schemars(rename_all = "camelCase", deny_unknown_fields))]
        $vis struct $name {
            $(
                $(#[doc = $doc])*
                $(#[cfg_attr(feature = "schema", schemars($($rule)*))])?
                $open $field: $type,
            )*
        }

        impl $crate::catalog::Prop for $name {
            fn read(value: &serde_json::Value) -> Option<Self> {
                let mut fields = $crate::catalog::props::Fields { of: value, fit: value.is_object() };
                let read = Self { $($field: fields.read(stringify!($field))),* };
                fields.fit.then_some(read)
            }
        }
    };
}

/// Declares a prop that is one of a few words. The first is the default.
macro_rules! keywords {
    ($(#[doc = $about:literal])* $vis:vis enum $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[doc = $about])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        $vis enum $name {
            $(#[cfg_attr(feature = "schema", schemars(rename = $word))] $variant,)*
        }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            $vis fn word(self) -> &'static str {
                [$($word),*][self as usize]
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::catalog::Prop for $name {
            fn read(value: &serde_json::Value) -> Option<Self> {
                Self::ALL.iter().copied().find(|keyword| value == keyword.word())
            }
        }
    };
}

pub(super) use {keywords, props};

/// The object that a struct is being read from.
pub(super) struct Fields<'a> {
    pub of: &'a Value,
    /// Whether every field so far had the right type.
    pub fit: bool,
}

impl<'a> Fields<'a> {
    pub fn read<T: Prop>(&mut self, name: &str) -> T {
        let Some(value) = self.find(name) else { return T::default() };
        let read = T::read(value);
        self.fit &= read.is_some();
        read.unwrap_or_default()
    }

    fn find(&self, snake_case: &str) -> Option<&'a Value> {
        let (mut key, mut starts_word) = (String::new(), false);
        for letter in snake_case.strip_prefix("r#").unwrap_or(snake_case).chars() {
            if letter != '_' {
                key.push(if starts_word { letter.to_ascii_uppercase() } else { letter });
            }
            starts_word = letter == '_';
        }
        self.of.get(&key).filter(|value| !value.is_null())
    }
}

impl Prop for String {
    fn read(value: &Value) -> Option<Self> {
        value.as_str().map(Into::into)
    }
}

impl Prop for bool {
    fn read(value: &Value) -> Option<Self> {
        value.as_bool()
    }
}

impl Prop for f64 {
    fn read(value: &Value) -> Option<Self> {
        value.as_f64()
    }
}

/// JSON Schema counts `2.0` as an integer too. A number out of range becomes the nearest in range.
impl Prop for usize {
    fn read(value: &Value) -> Option<Self> {
        value.as_f64().map(|number| number as usize)
    }
}

impl Prop for Value {
    fn read(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

impl Prop for Map<String, Value> {
    fn read(value: &Value) -> Option<Self> {
        value.as_object().cloned()
    }
}

impl<T: Prop> Prop for Option<T> {
    fn read(value: &Value) -> Option<Self> {
        T::read(value).map(Some)
    }
}

impl<T: Prop> Prop for Vec<T> {
    fn read(value: &Value) -> Option<Self> {
        let mut items = Vec::new();
        for item in value.as_array()? {
            items.push(T::read(item)?);
        }
        Some(items)
    }
}
