//! What components know about the page's stream.

use agui_protocol::{Id, Slot, SlotName, Snapshot, client::Status};
use agui_view::{Address, Language, Page};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::side;

/// The page's stream. Its methods are reactive, and give at hydration what they gave on the server.
///
/// ```
/// use agui_leptos::{Agui, Status, use_agui};
/// use leptos::prelude::*;
///
/// # let html = Owner::new().with(|| {
/// # provide_context(std::sync::Arc::new(agui_leptos::Page::default()));
/// # agui_leptos::provide_agui();
/// let agui: Agui = use_agui();
/// view! {
///     <p hidden=move || !agui.is_running("chat")>{agui.language().pick("Working…", "处理中…")}</p>
///     <p hidden=move || agui.status() != Status::Reconnecting>"Reconnecting…"</p>
///     <p role="alert">{move || agui.error()}</p>
/// }
/// # .to_html() });
/// # assert!(html.contains("Working…"), "{html}");
/// ```
#[derive(Clone, Copy)]
pub struct Agui {
    pub(crate) address: StoredValue<Address>,
    pub(crate) status: RwSignal<Status>,
    pub(crate) running: RwSignal<Vec<Id>>,
    pub(crate) error: RwSignal<Option<String>>,
    language: Language,
}

/// What the server tells the browser, apart from the slots, which carry their own state.
#[derive(Serialize, Deserialize)]
pub(crate) struct Handover {
    pub address: Address,
    pub epoch: u32,
    pub runs: Snapshot,
    pub language: Language,
}

/// Gives the components below this one an [`Agui`], and in the browser connects to its stream.
/// Call it once, in the app's root component.
///
/// # Panics
/// If `with_page` is not around the route, or the page has no [`AguiHead`](crate::AguiHead).
pub fn provide_agui() -> Agui {
    let handover = side::handover();
    let agui = Agui {
        address: StoredValue::new(handover.address.clone()),
        status: RwSignal::new(Status::Connecting),
        running: RwSignal::new(handover.running()),
        error: RwSignal::new(None),
        language: handover.language,
    };
    provide_context(agui);
    #[cfg(feature = "hydrate")]
    side::connect(agui);
    agui
}

/// The [`Agui`] of a component above this one.
///
/// # Panics
/// If none has called [`provide_agui`].
pub fn use_agui() -> Agui {
    use_context().expect("call `provide_agui()` in a component above this one")
}

impl Agui {
    /// Whether the agent with this domain has a run going.
    pub fn is_running(self, agent: &str) -> bool {
        self.running.read().iter().any(|running| **running == *agent)
    }

    /// The state of the connection. It is `Connecting` on the server.
    pub fn status(self) -> Status {
        self.status.get()
    }

    /// Why one of the page's own forms could not be sent, until one has been.
    pub fn error(self) -> Option<String> {
        self.error.get()
    }

    /// The visitor's language, which never changes.
    pub fn language(self) -> Language {
        self.language
    }
}

impl Handover {
    pub fn running(&self) -> Vec<Id> {
        let slot = Slot::from(self.runs.clone());
        slot.runs().filter(|(_, run)| run.is_running()).map(|(agent, _)| agent.clone()).collect()
    }
}

impl From<&Page> for Handover {
    fn from(page: &Page) -> Self {
        Self {
            address: page.address.clone(),
            epoch: page.epoch,
            runs: page.slots.get(&SlotName::runs()).cloned().unwrap_or_default(),
            language: page.settings.language,
        }
    }
}
