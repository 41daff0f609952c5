//! What a schema that is declared on a slot is applied to.

use serde_json::Value;

use crate::Content;

impl Content {
    /// The value that its slot's schema must accept, or `None` if it is exempt.
    #[doc(hidden)]
    pub fn declared_value(&self) -> Option<Value> {
        match self {
            Self::Prompt(_) | Self::Notice(_) | Self::Run(_) | Self::Tool(_) => None,
            Self::Form(form) => form.initial.clone(),
            Self::Component(component) => (!component.loading).then(|| component.props.clone()),
            _ => Some(self.text().map_or(Value::Null, |text| {
                let is_data = |json: &Value| json.is_object() || json.is_array();
                serde_json::from_str(text).ok().filter(is_data).unwrap_or_else(|| text.into())
            })),
        }
    }
}
