//! The notice of a lost connection, and the live region that screen readers speak.

use std::cell::Cell;

use wasm_bindgen::prelude::*;
use web_sys::{Element, ShadowRoot, ShadowRootInit, ShadowRootMode};

use super::language;
use crate::{Connection, Status, js};

/// Messages that stay in the live region, so that none is gone before it has been picked up.
const KEPT_MESSAGES: u32 = 8;

thread_local! {
    static NOTICE: Element = div("agui-connection");
    static TROUBLE: Cell<Option<Status>> = const { Cell::new(None) };
    /// The messages are in a closed root, where a search of the page finds no second copy of them.
    static REGION: ShadowRoot = {
        let host = div("agui-live");
        js::attribute(&host, "aria-live", Some("polite"));
        host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Closed)).unwrap_throw()
    };
}

/// A live region must be there before its first message. It waits for the parser, so that it does
/// not come to stand in the middle of the page.
pub fn install() {
    let add = || REGION.with(|region| attach(&region.host()));
    if js::document().ready_state() == "loading" {
        js::listen(&js::document(), "DOMContentLoaded", &js::callback(move |_: JsValue| add()));
    } else {
        add();
    }
}

pub fn say(message: &str) {
    let line = js::create("div");
    line.set_text_content(Some(message));
    REGION.with(|region| {
        let _ = region.append_child(&line);
        if region.child_element_count() > KEPT_MESSAGES {
            region.first_element_child().inspect(|oldest| oldest.remove());
        }
    });
}

/// Shows the worst state of the page's connections, if that is bad.
pub fn show_connections() {
    let states: Vec<_> = Connection::all().iter().map(Connection::status).collect();
    let trouble = [Status::Failed, Status::Reconnecting].into_iter().find(|it| states.contains(it));
    if TROUBLE.replace(trouble) == trouble {
        return;
    }
    NOTICE.with(|notice| {
        let (english, chinese) = match trouble {
            Some(Status::Failed) => {
                ("Cannot connect. Try reloading the page.", "无法连接，请刷新页面。")
            }
            Some(_) => ("Reconnecting…", "正在重新连接…"),
            None => ("Connected.", "已连接。"),
        };
        let message = language(notice).pick(english, chinese);
        notice.set_text_content(Some(message));
        js::attribute(notice, "data-state", trouble.map(Status::as_str));
        if trouble.is_some() {
            attach(notice)
        } else {
            notice.remove()
        }
        if trouble.is_some() || states.contains(&Status::Live) {
            say(message);
        }
    });
}

fn div(class: &str) -> Element {
    let div = js::create("div");
    div.set_class_name(class);
    div
}

fn attach(element: &Element) {
    let _ = js::document().body().map(|body| body.append_child(element));
}
