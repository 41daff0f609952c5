//! Every component beside its JSON. Only its slots come to life, so none of this is in the wasm.

use std::sync::LazyLock;

use agui_leptos::{AguiSlot, Language, provide_agui};
use leptos::prelude::*;
use serde_json::Value;

use crate::{
    Icon,
    playground::{self, Playground},
};

/// The domain of the agent that fills the gallery.
pub const AGENT: &str = "gallery";
/// The examples, as JSON.
pub const SOURCE: &str = include_str!("../gallery.json");
/// The examples.
pub static EXAMPLES: LazyLock<Vec<Example>> =
    LazyLock::new(|| serde_json::from_str(SOURCE).expect("gallery.json lists examples"));

/// Characters in a line of JSON.
const WIDTH: usize = 68;

/// One section of the gallery.
#[derive(serde::Deserialize)]
pub struct Example {
    name: String,
    /// In English and in Chinese.
    about: [String; 2],
    /// What an agent sends to show it.
    pub payloads: Vec<Value>,
}

impl Example {
    /// The slot that shows it.
    pub fn slot(&self) -> String {
        format!("{AGENT}:example:{}", self.name)
    }
}

/// The slot that shows what the agent has heard from the example with this name.
pub fn echo_slot(name: &str) -> String {
    format!("{AGENT}:echo:{name}")
}

/// The gallery's name.
pub fn title(language: Language) -> &'static str {
    language.pick("Component gallery", "组件库")
}

/// The gallery's body.
#[component]
pub fn Gallery() -> impl IntoView {
    let language = provide_agui().language();
    let link =
        |Example { name, .. }: &'static Example| view! { <a href=format!("#{name}")>{&**name}</a> };
    let back = language.pick("Back to the analyst", "返回分析师");
    view! {
        <header>
            <img src="favicon.svg" alt="" width="28" height="28" />
            <h1>{title(language)}</h1>
            <nav>
                <a class="button" href="./" aria-label=back>
                    <Icon path="M19 12H5m6-6-6 6 6 6" />
                    <span>{back}</span>
                </a>
            </nav>
        </header>
        <main class="gallery">
            <nav aria-label=language.pick("Components", "组件")>
                <a href="#playground">{playground::title(language)}</a>
                {EXAMPLES.iter().map(link).collect_view()}
            </nav>
            <div>
                <Playground language />
                {EXAMPLES.iter().map(|example| view! { <Section example language /> }).collect_view()}
            </div>
        </main>
    }
}

#[component]
fn Section(example: &'static Example, language: Language) -> impl IntoView {
    let Example { name, about: [english, chinese], payloads } = example;
    let json: Vec<_> = payloads.iter().map(|payload| pretty(payload, "", 0)).collect();
    view! {
        <section id=&**name>
            <h2>{&**name}</h2>
            <p>{language.pick(&**english, chinese)}</p>
            <div class="live">
                <AguiSlot name=example.slot() />
                <div class="echo" data-label=language.pick("The agent got", "智能体收到")>
                    <AguiSlot name=echo_slot(name) />
                </div>
            </div>
            <pre tabindex="0">{json.join("\n")}</pre>
        </section>
    }
}

/// Indented JSON, in which a value stays on one line if it fits after the `taken` characters.
fn pretty(value: &Value, indent: &str, taken: usize) -> String {
    let (open, close, members): (_, _, Vec<_>) = match value {
        Value::Array(items) => ("[", "]", items.iter().map(|item| (String::new(), item)).collect()),
        Value::Object(map) => {
            ("{", "}", map.iter().map(|(key, it)| (format!("{key:?}: "), it)).collect())
        }
        _ => return value.to_string(),
    };
    let inner = format!("{indent}  ");
    let member = |(key, value): (String, _)| key.clone() + &pretty(value, &inner, key.len());
    let members: Vec<_> = members.into_iter().map(member).collect();
    let line = [open, &members.join(", "), close].concat();
    if indent.len() + taken + line.len() < WIDTH {
        return line;
    }
    format!("{open}\n{inner}{}\n{indent}{close}", members.join(&format!(",\n{inner}")))
}
