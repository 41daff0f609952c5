//! An editor for frames, A2UI or a schema, beside what the gateway makes of it. The text goes to an
//! agent as a prompt, so none of this is in the wasm.

use agui_leptos::{AguiSlot, Language};
use leptos::{nonce::use_nonce, prelude::*};

/// The domain of the agent that shows the editor's text.
pub const AGENT: &str = "playground";
/// The slot for what the gateway has found wrong with the text.
pub const PROBLEMS: &str = "playground:problems:main";
/// The slot for what the agent has heard from the result.
pub const ECHO: &str = "playground:echo:main";
/// How many slots the text may write to.
pub const MOST_SLOTS: usize = 4;

/// Each name in English and in Chinese, and its text.
const SAMPLES: [(&str, &str, &str); 3] = [
    ("Frames", "帧", include_str!("../playground/frames.txt")),
    ("A2UI", "A2UI", include_str!("../playground/a2ui.txt")),
    ("Schema", "Schema", include_str!("../playground/schema.txt")),
];

/// The slot that stands in for the text's slot with this number.
pub fn result_slot(number: usize) -> String {
    format!("{AGENT}:result:{number}")
}

/// The slot for that slot's own name.
pub fn title_slot(number: usize) -> String {
    format!("{AGENT}:title:{number}")
}

pub(crate) fn title(language: Language) -> &'static str {
    language.pick("Playground", "试验场")
}

#[component]
pub(crate) fn Playground(language: Language) -> impl IntoView {
    let about = language.pick(
        "Edit frames, A2UI messages or a JSON Schema. The gateway checks them as it would an agent's.",
        "编辑帧、A2UI 消息或 JSON Schema，网关会像对待智能体的输出一样检查它们。",
    );
    let sample = |(english, chinese, text)| {
        view! { <button class="button" value=text>{language.pick(english, chinese)}</button> }
    };
    let result = |number| {
        view! {
            <div class="name"><AguiSlot name=title_slot(number) /></div>
            <AguiSlot name=result_slot(number) />
        }
    };
    view! {
        <section id="playground" data-agent=AGENT>
            <h2>{title(language)}</h2>
            <p>{about}</p>
            <div class="editor">
                <div role="group" aria-label=language.pick("Samples", "示例")>
                    {SAMPLES.map(sample)}
                </div>
                <textarea aria-label="JSON" spellcheck="false" autocapitalize="off" wrap="off"></textarea>
                <div class="problems" role="status"><AguiSlot name=PROBLEMS /><p></p></div>
            </div>
            <div class="result" role="region" tabindex="0" aria-label=language.pick("Result", "结果")>
                {(0..MOST_SLOTS).map(result).collect_view()}
                <div class="echo" data-label=language.pick("The agent got", "智能体收到")>
                    <AguiSlot name=ECHO />
                </div>
            </div>
            <script type="module" nonce=use_nonce() inner_html=include_str!("../js/playground.js")></script>
        </section>
    }
}
