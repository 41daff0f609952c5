//! Forms that prompt or stop an agent.

use agui_protocol::DEFAULT_AGENT;
use leptos::prelude::*;

use crate::use_agui;

/// A form that sends its field named `text` to an agent as a prompt, or stops that agent.
///
/// It is a real form, so it works before hydration and with JavaScript off. After hydration it is
/// sent without leaving the page, and Enter in its `<textarea>` sends it. Give that textarea no
/// `bind:value`, which would wipe what was typed before hydration.
///
/// ```
/// use agui_leptos::{AguiPromptForm};
/// use leptos::prelude::*;
///
/// # let html = Owner::new().with(|| {
/// # provide_context(std::sync::Arc::new(agui_leptos::Page::default()));
/// # agui_leptos::provide_agui();
/// view! {
///     <AguiPromptForm><textarea name="text"></textarea><button>"Send"</button></AguiPromptForm>
///     <AguiPromptForm stop=true><button>"Stop"</button></AguiPromptForm>
/// }
/// # .to_html() });
/// # assert!(html.contains(r#"value="stop""#), "{html}");
/// ```
#[component]
pub fn AguiPromptForm(
    /// Stops the agent's run, in place of sending a prompt.
    #[prop(optional)]
    stop: bool,
    /// The agent's domain.
    #[prop(into, default = DEFAULT_AGENT.into())]
    agent: String,
    /// The fields and buttons.
    children: Children,
) -> impl IntoView {
    let address = use_agui().address.get_value();
    let fields = address.input_fields(if stop { "stop" } else { "prompt" }, &agent);
    view! {
        <form method="post" action=address.url + "/input" data-agui-input="">
            {fields.map(|(name, value)| view! { <input type="hidden" name=name value=value /> })}
            {children()}
        </form>
    }
}
