//! Images, icons, video and audio. Nothing loads from an origin that is not allowed.

use serde_json::Value;

use super::draw::Draw;
use crate::{
    catalog::{deferred, icon, icon_frame, lucide},
    markup::{Element, el},
    widget::Context,
};

impl Draw<'_, '_> {
    pub(super) fn image(&mut self) -> Element {
        let (url, description) = (self.text("url"), self.text("description"));
        let image = if self.cx.settings.media.allows(&url) {
            picture(url, &description).attr_if("data-fit", self.word("fit"))
        } else {
            let label = if description.is_empty() {
                self.say("Image not shown", "图片未显示")
            } else {
                &description
            };
            el("span").attr("role", "img").attr("title", label).child(icon(lucide::LuImageOff))
        };
        image
            .class("a2-image")
            .attr("data-variant", self.word("variant").unwrap_or("mediumFeature"))
    }

    pub(super) fn icon(&mut self) -> Element {
        let (name, holder) =
            (self.values.value(&self.component["name"]), el("span").class("a2-icon"));
        match (name.as_str(), name["svgPath"].as_str()) {
            (_, Some(outline)) => {
                holder.child(icon_frame().child(el("path").class("a2-shape").attr("d", outline)))
            }
            // Data often has an emoji where a name belongs.
            (Some(name), _) if !name.is_ascii() => holder.text(name),
            (Some(name), _) => {
                let shapes = deferred::get().map_or("", |deferred| (deferred.icon)(name));
                holder.child(icon_frame().trusted_html(shapes))
            }
            _ => holder,
        }
    }

    pub(super) fn player(&mut self, is_video: bool) -> Element {
        let (url, poster, description) =
            (self.text("url"), self.text("posterUrl"), self.text("description"));
        let allowed = |url| Some(url).filter(|url: &String| self.cx.settings.media.allows(url));
        let player = match allowed(url) {
            Some(url) => el(if is_video { "video" } else { "audio" })
                .attr("src", url)
                .attr("controls", "")
                .attr("preload", "metadata")
                .attr_if("poster", allowed(poster)),
            None if is_video => el("div")
                .child(icon(lucide::LuVideoOff))
                .text(self.say("Video not shown", "视频未显示")),
            None => el("div")
                .child(icon(lucide::LuVolumeOff))
                .text(self.say("Audio not loaded", "音频未加载")),
        };
        let caption = (!description.is_empty()).then(|| el("figcaption").text(&description));
        el("figure")
            .class(if is_video { "a2-player a2-video" } else { "a2-player" })
            .children(caption)
            .child(player)
    }
}

/// Says whose surface it is, if its theme does.
pub(super) fn byline(theme: &Value, cx: &Context<'_>) -> Option<Element> {
    let name = theme["agentDisplayName"].as_str();
    let logo = theme["iconUrl"].as_str().filter(|url| cx.settings.media.allows(url));
    let logo = logo.map(|url| picture(url.into(), ""));
    (name.is_some() || logo.is_some())
        .then(|| el("div").class("a2-byline").children(logo).text(name.unwrap_or_default()))
}

fn picture(url: String, description: &str) -> Element {
    el("img")
        .attr("loading", "lazy")
        .attr("referrerpolicy", "no-referrer")
        .attr("src", url)
        .attr("alt", description)
}
