//! The bar at the top of the page.

use agui_leptos::{Language, Status, use_agui};
use leptos::prelude::*;

use crate::{Brain, Icon, sub_app::SubApp};

/// The product's name.
pub fn title(language: Language) -> &'static str {
    language.pick("Sales Analyst", "销售分析师")
}

#[component]
pub fn Header() -> impl IntoView {
    let agui = use_agui();
    let language = agui.language();
    let gallery = language.pick("Gallery", "组件库");
    let new = language.pick("New conversation", "新对话");
    let badge = match Brain::current() {
        Brain::Rules => language.pick("Rule-based · generated data", "基于规则 · 模拟数据"),
        Brain::Model => language.pick("Language model · generated data", "语言模型 · 模拟数据"),
    };
    // A portal has a logo of its own, and chooses the conversation.
    let stands_alone = use_context::<SubApp>().is_none();
    view! {
        <header data-live=move || agui.status() == Status::Live>
            {stands_alone.then(|| view! { <img src="favicon.svg" alt="" width="28" height="28" /> })}
            <h1>{title(language)}</h1>
            <p class="badge">{badge}</p>
            {stands_alone.then(|| view! {
                <nav>
                    <a class="button" href="gallery" aria-label=gallery>
                        <Icon path="M4 4h6v6H4zm10 0h6v6h-6zM4 14h6v6H4zm10 0h6v6h-6z" />
                        <span>{gallery}</span>
                    </a>
                    <a class="button" href="new" aria-label=new>
                        <Icon path="M12 5v14M5 12h14" />
                        <span>{new}</span>
                    </a>
                </nav>
            })}
        </header>
    }
}
