//! What answers the questions. The page says so, since rules understand far less than a model.

use leptos::prelude::*;

/// What reads a question and writes its answer. The server provides it as context.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Brain {
    /// The analyst's own rules.
    #[default]
    Rules,
    /// A language model.
    Model,
}

impl Brain {
    pub(crate) fn current() -> Self {
        use_context().unwrap_or_default()
    }

    /// The body's `data-app`, by which the browser learns of it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Model => "model",
        }
    }

    #[cfg(feature = "hydrate")]
    pub(crate) fn of(body: &leptos::web_sys::Element) -> Self {
        let is_model = body.get_attribute("data-app").as_deref() == Some(Self::Model.name());
        if is_model { Self::Model } else { Self::Rules }
    }
}
