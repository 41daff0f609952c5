//! The blocks that a user can act on. They are real forms, which work with no script.

use agui_protocol::{Block, Notice, Question, RunStatus};

use super::Scope;
use crate::{
    catalog::{icon, lucide},
    markup::{Element, el},
};

pub(super) fn question(block: &Block, question: &Question, scope: &Scope) -> Element {
    let language = scope.settings.language;
    let outcome = |answer, glyph, label| {
        let outcome = el("p").class("agui-answer").attr("data-answer", answer);
        outcome.child(icon(glyph)).text(label)
    };
    let choice = |class, data, label| {
        el("button").class(class).attr("name", "data").attr("value", data).text(label)
    };
    let ending = match question.approved {
        Some(true) => outcome("approved", lucide::LuCheck, language.pick("Approved", "已批准")),
        Some(false) => outcome("denied", lucide::LuX, language.pick("Denied", "已拒绝")),
        None if block.state.is_open() => {
            let (approve, deny) = language.pick(("Approve", "Deny"), ("批准", "拒绝"));
            input_form("event", scope)
                .child(hidden("name", "submit"))
                .child(hidden("slot", scope.slot.as_str()))
                .child(hidden("blockId", &block.id))
                .child(choice("agui-button agui-primary", r#"{"approved":true}"#, approve))
                .text(" ")
                .child(choice("agui-button", r#"{"approved":false}"#, deny))
        }
        None => outcome("none", lucide::LuCircleStop, language.pick("Not answered", "未回答")),
    };
    let description = Some(&question.description).filter(|text| !text.is_empty());
    el("div")
        .class("agui-question")
        .attr("role", "group")
        .attr("aria-label", &question.title)
        .child(el("p").class("agui-question-title agui-headline").text(&question.title))
        .children(description.map(|text| el("p").class("agui-question-text").text(text)))
        .child(ending)
}

pub(super) fn notice(block: &Block, notice: &Notice, scope: &Scope) -> Element {
    let language = scope.settings.language;
    let (status, glyph, english, chinese) = match notice.status {
        RunStatus::Failed => ("failed", lucide::LuCircleAlert, "The answer failed.", "回答失败。"),
        RunStatus::Interrupted => {
            ("interrupted", lucide::LuCircleAlert, "The answer was interrupted.", "回答已中断。")
        }
        _ => ("stopped", lucide::LuCircleStop, "Stopped.", "已停止。"),
    };
    let retry = block.state.is_open().then(|| {
        input_form("retry", scope)
            .child(hidden("run", &notice.run))
            .child(hidden("key", &["retry-", &notice.run].concat()))
            .child(el("button").class("agui-button").text(language.pick("Retry", "重试")))
    });
    el("div")
        .class("agui-notice")
        .attr("data-status", status)
        .child(icon(glyph))
        .child(el("span").class("agui-headline").text(language.pick(english, chinese)))
        .children(retry)
}

fn input_form(kind: &str, Scope { address, .. }: &Scope) -> Element {
    el("form")
        .class("agui-actions")
        .attr("method", "post")
        .attr("action", [&address.url, "/input"].concat())
        .attr("data-agui-input", "")
        .child(hidden("stream", &address.stream))
        .children(address.proof.as_ref().map(|proof| hidden("proof", proof)))
        .child(hidden("type", kind))
}

fn hidden(name: &str, value: &str) -> Element {
    el("input").attr("type", "hidden").attr("name", name).attr("value", value)
}
