//! The panels beside the conversation, which hold the latest answer.

use agui_leptos::{AguiElement, use_agui};
use leptos::prelude::*;

use crate::{DETAILS, EXPLORER, SAVED, SUMMARY};

#[component]
pub fn Report() -> impl IntoView {
    let language = use_agui().language();
    let summary = language.pick(
        "The main figures of the latest answer appear here.",
        "最新回答的关键数字会显示在这里。",
    );
    let explorer = language.pick(
        "Its trend and its orders appear here, for you to explore.",
        "趋势图和订单会显示在这里，可以自行探索。",
    );
    let details = language
        .pick("Its full table and its method appear here.", "完整的表格和计算方法会显示在这里。");
    let saved = language.pick("Ask for “a report” to set one up.", "输入“生成报告”即可创建。");
    view! {
        <section class="report" aria-label=language.pick("Report", "报告") tabindex="0">
            <Panel name=SUMMARY title=language.pick("Summary", "摘要") hint=summary />
            <Panel name=EXPLORER title=language.pick("Explore", "探索") hint=explorer />
            <Panel name=DETAILS title=language.pick("Details", "明细") hint=details />
            <Panel name=SAVED title=language.pick("Saved reports", "已保存的报告") hint=saved />
        </section>
    }
}

#[component]
fn Panel(name: &'static str, title: &'static str, hint: &'static str) -> impl IntoView {
    view! {
        <AguiElement slot_name=name template=format!(r#"<h2 part="title">{title}</h2><slot></slot>"#)>
            <p class="hint">{hint}</p>
        </AguiElement>
    }
}
