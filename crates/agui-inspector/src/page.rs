//! What the overlay's script finds on the page.

use agui_protocol::Fault;
use serde::Deserialize;

/// The page at one moment.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Page {
    pub connections: Vec<Connection>,
    pub places: Vec<Place>,
    /// The minutes that local time is behind UTC.
    pub zone: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Connection {
    pub stream: String,
    pub state: String,
    pub fault: Option<Fault>,
}

/// Something on the page that asks for a slot.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Place {
    pub kind: PlaceKind,
    /// The slot's name as the page spells it, which need not be valid.
    pub slot: String,
    pub stream: Option<String>,
    /// The micro-frontend that it stands in, or that a route leads to.
    pub app: Option<String>,
    pub is_throttled: bool,
    /// Whether it has content that the page's CSS does not display.
    pub is_hidden: bool,
    /// The components in it that the page has no renderer for.
    pub missing: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlaceKind {
    #[default]
    Element,
    /// An element whose slot is routed to another app.
    Bypassed,
    /// A render function.
    Function,
    /// A route to an app, which keeps the slot current but does not show it.
    Route,
}

impl Page {
    pub fn places_of<'a>(&'a self, stream: &'a str) -> impl Iterator<Item = &'a Place> {
        self.places.iter().filter(move |place| place.stream.as_deref() == Some(stream))
    }
}

impl Place {
    /// Whether the slot's content would appear in it.
    pub fn shows(&self) -> bool {
        matches!(self.kind, PlaceKind::Element | PlaceKind::Function)
    }
}
