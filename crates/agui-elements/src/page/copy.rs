//! The copy buttons of code blocks.

use agui_protocol::Millis;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Event, HtmlDocument};

use super::{language, notices, origin};
use crate::js;

/// How long a button shows that it has copied.
const CONFIRMATION: Millis = 1_500;

pub fn install() {
    js::listen(&js::document(), "click", &js::callback(|event| click(&event)));
}

fn click(event: &Event) -> Option<()> {
    let button = js::closest(&origin(event)?, "[data-agui-copy]")?;
    let code = js::find(&js::closest(&button, ".agui-code")?, "pre")?.text_content()?;
    js::spawn(async move {
        if write(code).await {
            js::attribute(&button, "data-copied", Some(""));
            notices::say(language(&button).pick("Copied", "已复制"));
            let _ = js::sleep(CONFIRMATION).await;
            js::attribute(&button, "data-copied", None);
        }
    });
    Some(())
}

async fn write(text: String) -> bool {
    // Only a secure context has a clipboard, and a frame may be denied it.
    let clipboard = js::window().navigator().clipboard();
    !clipboard.is_undefined() && js::settled(&clipboard.write_text(&text)).await.is_ok()
        || write_by_command(text)
}

fn write_by_command(text: String) -> bool {
    let document: HtmlDocument = js::document().unchecked_into();
    let supply = js::callback(move |event: ClipboardEvent| {
        let _ = event.clipboard_data().map(|data| data.set_data("text/plain", &text));
        event.prevent_default();
    });
    js::listen(&document, "copy", &supply);
    let copied = document.exec_command("copy");
    let _ = document.remove_event_listener_with_callback("copy", &supply);
    copied == Ok(true)
}
