//! The steps on the way to an answer: tool calls and reasoning.

use agui_protocol::{Tool, ToolStatus};
use serde_json::Value;

use crate::{
    Language,
    catalog::{icon, lucide},
    markup::{Element, Node, el},
};

pub(super) fn render(tool: &Tool, language: Language) -> Element {
    let (status, glyph, english, chinese) = match tool.status {
        ToolStatus::Pending => ("pending", lucide::LuClock, "Waiting", "等待中"),
        ToolStatus::Running => ("running", lucide::LuLoaderCircle, "Running", "运行中"),
        ToolStatus::Done => ("done", lucide::LuCheck, "Done", "已完成"),
        ToolStatus::Failed => ("failed", lucide::LuX, "Failed", "失败"),
        ToolStatus::Stopped => ("stopped", lucide::LuCircleStop, "Stopped", "已停止"),
    };
    let has_details = tool.args.is_some() || tool.result.is_some();
    let line = el(if has_details { "summary" } else { "div" })
        .class("agui-tool-line agui-headline")
        .child(icon(glyph))
        .child(el("span").class("agui-tool-name").text(&tool.name))
        .text(" ")
        .child(el("span").class("agui-tool-status").text(language.pick(english, chinese)));
    el(if has_details { "details" } else { "div" })
        .class("agui-tool")
        .attr("data-status", status)
        .child(line)
        .children(tool.args.as_ref().map(|args| detail(language.pick("Arguments", "参数"), args)))
        .children(
            tool.result.as_ref().map(|result| detail(language.pick("Result", "结果"), result)),
        )
}

pub(super) fn reasoning(text: Vec<Node>, is_open: bool, language: Language) -> Element {
    let (status, glyph, label) = match is_open {
        true => ("running", lucide::LuLoaderCircle, language.pick("Thinking", "思考中")),
        false => ("thought", lucide::LuLightbulb, language.pick("Reasoning", "思考过程")),
    };
    let line = el("summary").class("agui-tool-line agui-headline").child(icon(glyph));
    el("details")
        .class("agui-tool")
        .attr("data-status", status)
        .child(line.child(el("span").class("agui-tool-status").text(label)))
        .child(el("div").class("agui-plain agui-reasoning").children(text))
}

fn detail(label: &str, value: &Value) -> Element {
    let text = match value {
        Value::String(text) => text.clone(),
        _ => serde_json::to_string_pretty(value).unwrap_or_default(),
    };
    // It may scroll, which a keyboard can do only if it takes the focus.
    let value = el("pre").attr("tabindex", "0").text(&text);
    el("dl").key(label).child(el("dt").text(label)).child(el("dd").child(value))
}
