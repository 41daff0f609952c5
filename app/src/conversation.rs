//! The transcript and the prompt box.

use agui_leptos::{AguiPromptForm, AguiSlot, Language, use_agui};
use leptos::prelude::*;

use crate::{AGENT, Brain, Icon, TRANSCRIPT};

/// The questions that an empty conversation offers.
pub fn suggestions(language: Language) -> [&'static str; 4] {
    language.pick(
        [
            "Revenue by region in 2026",
            "Show the monthly revenue trend",
            "Why did revenue dip in June 2026?",
            "Top 3 categories by profit in Q4",
        ],
        [
            "2026年各地区的销售额",
            "每月销售额的趋势如何？",
            "2026年6月销售额为什么下滑？",
            "第四季度利润最高的三个品类",
        ],
    )
}

#[component]
pub fn Transcript() -> impl IntoView {
    let label = use_agui().language().pick("Conversation", "对话");
    view! {
        <section class="transcript" aria-label=label tabindex="0" data-agui-follow="">
            <AguiSlot name=TRANSCRIPT>
                <Welcome />
            </AguiSlot>
        </section>
    }
}

#[component]
fn Welcome() -> impl IntoView {
    let language = use_agui().language();
    let suggestion = |question| {
        view! {
            <AguiPromptForm agent=AGENT>
                <input type="hidden" name="text" value=question />
                <button>{question} <Icon path="M5 12h14m-6-6 6 6-6 6" /></button>
            </AguiPromptForm>
        }
    };
    let data = language.pick(
        "Over 100,000 generated orders from 2025 and 2026, by region, category and channel. ",
        "2025至2026年的十万多笔模拟订单，可按地区、品类和渠道分析。",
    );
    let method = match Brain::current() {
        Brain::Rules => language.pick(
            "Simple rules read your question, and every figure is computed from the orders.",
            "问题由简单的规则解读，每个数字都由订单实时算出。",
        ),
        Brain::Model => language.pick(
            "A language model answers, and can be wrong. The report is computed from the orders.",
            "回答由语言模型生成，可能有误；报告中的数字由订单实时算出。",
        ),
    };
    let introduction = [data, method].concat();
    view! {
        <div class="welcome">
            <h2>{language.pick("What would you like to know?", "想了解哪些销售情况？")}</h2>
            <p>{introduction}</p>
            <div class="suggestions">{suggestions(language).map(suggestion)}</div>
        </div>
    }
}

#[component]
pub fn Composer() -> impl IntoView {
    let agui = use_agui();
    let language = agui.language();
    let not_sent = language.pick("Not sent: ", "发送失败：");
    view! {
        <div class="composer">
            <p class="error" role="alert">
                {move || agui.error().map(|reason| [not_sent, &reason].concat())}
            </p>
            <div class="box">
                <AguiPromptForm agent=AGENT>
                    <textarea
                        name="text"
                        rows="1"
                        required
                        enterkeyhint="send"
                        aria-label=language.pick("Your question", "你的问题")
                        placeholder=language.pick("Ask about sales…", "问问销售情况…")
                    ></textarea>
                    <button class="button primary" aria-label=language.pick("Send", "发送")>
                        <Icon path="M12 19V5m-6 6 6-6 6 6" />
                    </button>
                </AguiPromptForm>
                <AguiPromptForm agent=AGENT stop=true>
                    <button class="button" hidden=move || !agui.is_running(AGENT)>
                        <Icon path="M7 7h10v10H7z" />
                        {language.pick("Stop", "停止")}
                    </button>
                </AguiPromptForm>
            </div>
        </div>
    }
}
