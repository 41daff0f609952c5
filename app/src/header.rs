//! The bar at the top of the page.

use agui_leptos::{Language, Status, use_agui};
use leptos::prelude::*;

use crate::Icon;

pub fn title(language: Language) -> &'static str {
    language.pick("Sales Analyst", "销售分析师")
}

#[component]
pub fn Header() -> impl IntoView {
    let agui = use_agui();
    let language = agui.language();
    let new = language.pick("New conversation", "新对话");
    view! {
        <header data-live=move || agui.status() == Status::Live>
            <img src="/favicon.svg" alt="" width="28" height="28" />
            <h1>{title(language)}</h1>
            <p class="badge">
                {language.pick("Rule-based · generated data", "基于规则 · 模拟数据")}
            </p>
            <a class="button" href="/new" aria-label=new>
                <Icon path="M12 5v14M5 12h14" />
                <span>{new}</span>
            </a>
        </header>
    }
}
