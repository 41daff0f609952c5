//! Typed props, read from JSON.
//!
//! One declaration gives both the reader and the JSON Schema. Deriving `Deserialize` would do the
//! same, at several times the size in the browser.

use serde_json::{Map, Value};

/// A type that props are made of. Declare one with `props!` or `keywords!`.
pub trait Prop: Default {
    /// Reads what it can of a value, and clears `fits` if any of it has the wrong type. With no
    /// early exit, a reader needs no code to take apart what it has built.
    fn take(value: &Value, fits: &mut bool) -> Self;

    /// Reads a value again, whose lists have not changed. A struct keeps those, however long.
    fn amend(&mut self, value: &Value, fits: &mut bool) {
        *self = Self::take(value, fits);
    }

    /// Reads a value, if it has the right type. A missing field is left at its default, because
    /// A2UI binds props to data that may still be on its way. The schema is what requires one.
    fn read(value: &Value) -> Option<Self> {
        let mut fits = true;
        let read = Self::take(value, &mut fits);
        fits.then_some(read)
    }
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
            fn take(value: &serde_json::Value, fits: &mut bool) -> Self {
                *fits &= value.is_object();
                Self { $($field: $crate::catalog::props::field(value, stringify!($field), fits)),* }
            }

            fn amend(&mut self, value: &serde_json::Value, fits: &mut bool) {
                $($crate::catalog::props::amend(&mut self.$field, value, stringify!($field), fits);)*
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

            #[allow(dead_code, reason = "not every keyword is written out")]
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
            fn take(value: &serde_json::Value, fits: &mut bool) -> Self {
                Self::ALL[$crate::catalog::props::position(value, &[$($word),*], fits)]
            }
        }
    };
}

pub(super) use {keywords, props};

/// Reads the field of a struct that has this name in Rust.
#[inline(never)]
pub(super) fn field<T: Prop>(object: &Value, name: &str, fits: &mut bool) -> T {
    find(object, name).map_or_else(T::default, |value| T::take(value, fits))
}

/// Reads that field again, unless it is a list.
#[inline(never)]
pub(super) fn amend<T: Prop>(kept: &mut T, object: &Value, name: &str, fits: &mut bool) {
    if !find(object, name).is_some_and(Value::is_array) {
        *kept = field(object, name, fits);
    }
}

/// Which of the words a value is.
pub(super) fn position(value: &Value, words: &[&str], fits: &mut bool) -> usize {
    or_misfit(words.iter().position(|word| value == word), fits)
}

fn find<'a>(object: &'a Value, snake_case: &str) -> Option<&'a Value> {
    let (mut key, mut starts_word) = (String::new(), false);
    for letter in snake_case.trim_prefix("r#").chars() {
        if letter != '_' {
            key.push(if starts_word { letter.to_ascii_uppercase() } else { letter });
        }
        starts_word = letter == '_';
    }
    object.get(key.as_str()).filter(|value| !value.is_null())
}

fn or_misfit<T: Default>(read: Option<T>, fits: &mut bool) -> T {
    *fits &= read.is_some();
    read.unwrap_or_default()
}

impl Prop for String {
    fn take(value: &Value, fits: &mut bool) -> Self {
        or_misfit(value.as_str(), fits).into()
    }
}

impl Prop for bool {
    fn take(value: &Value, fits: &mut bool) -> Self {
        or_misfit(value.as_bool(), fits)
    }
}

impl Prop for f64 {
    fn take(value: &Value, fits: &mut bool) -> Self {
        or_misfit(value.as_f64(), fits)
    }
}

/// JSON Schema counts `2.0` as an integer too. A number out of range becomes the nearest in range.
impl Prop for usize {
    fn take(value: &Value, fits: &mut bool) -> Self {
        f64::take(value, fits) as usize
    }
}

impl Prop for Value {
    fn take(value: &Value, _: &mut bool) -> Self {
        value.clone()
    }
}

impl Prop for Map<String, Value> {
    fn take(value: &Value, fits: &mut bool) -> Self {
        or_misfit(value.as_object().cloned(), fits)
    }
}

impl<T: Prop> Prop for Option<T> {
    fn take(value: &Value, fits: &mut bool) -> Self {
        Some(T::take(value, fits))
    }
}

impl<T: Prop> Prop for Vec<T> {
    fn take(value: &Value, fits: &mut bool) -> Self {
        let items = or_misfit(value.as_array().map(Vec::as_slice), fits);
        let mut read = Vec::new();
        for item in items {
            read.push(T::take(item, fits));
        }
        read
    }
}
