//! A task, whose status moves only along legal transitions.

use serde_json::Value;

use super::{
    number,
    parts::{object, part, prose, request_button, title},
    steps::{self, Status, Status::*, Step},
};
use crate::{
    catalog::{Component, Cx, Prop, icon, props::props},
    markup::{Element, el},
    widget::{Effect, Gesture},
};

props! {
    pub struct Props {
        /// What the task is.
        title: String,
        /// From `pending` it may go to `running` or `failed`; from `running` to `paused`,
        /// `completed` or `failed`; from `paused` to `running` or `failed`; from `failed` to
        /// `pending`. `completed` is final.
        #[schema(required)]
        status: Option<Status>,
        /// What is happening now, or why it failed.
        description: Option<String>,
        /// How much is done, in percent.
        #[schema(range(min = 0, max = 100))]
        progress: Option<f64>,
        /// Its steps, in order.
        #[schema(length(max = steps::MOST_STEPS))]
        steps: Option<Vec<Step>>,
    }
}

impl Props {
    fn status(&self) -> Status {
        self.status.unwrap_or_default()
    }
}

/// Each action, its labels, and the statuses that allow it.
const CONTROLS: [(&str, &str, &str, &[Status]); 4] = [
    ("pause", "Pause", "暂停", &[Running]),
    ("resume", "Resume", "继续", &[Paused]),
    ("retry", "Retry", "重试", &[Failed]),
    ("cancel", "Cancel", "取消", &[Pending, Running, Paused]),
];

#[derive(Default)]
pub struct TaskCard;

impl Component for TaskCard {
    const NAME: &str = "task-card";
    const DESCRIPTION: &str = "A long task and its status. Each action that you ask for is a \
        button, shown while the status allows it, and comes with {status}. Answer it with an update.";
    const ACTIONS: &[&str] = &["pause", "resume", "retry", "cancel"];
    type Props = Props;

    fn check(old: Option<&Value>, new: &Props) -> Result<(), String> {
        // A card that was loading may have had no status yet.
        let (old, new) = (old.and_then(|old| Props::read(old)?.status), new.status());
        let Some(old) = old.filter(|old| *old != new) else { return Ok(()) };
        let legal: &[Status] = match old {
            Pending => &[Running, Failed],
            Running => &[Paused, Completed, Failed],
            Paused => &[Running, Failed],
            Failed => &[Pending],
            Completed => &[],
        };
        if legal.contains(&new) {
            return Ok(());
        }
        let words: Vec<_> = legal.iter().map(|status| status.word()).collect();
        let fix = match legal {
            [] => "mount a new task with another id".into(),
            _ => format!("it can become `{}`", words.join("` or `")),
        };
        let (old, new) = (old.word(), new.word());
        Err(format!("`status`: a task that is `{old}` cannot become `{new}`; {fix}"))
    }

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        let (glyph, label) = props.status().look(cx.language());
        let head = part("div", "agui-head agui-headline")
            .children(title(Some(&props.title)))
            .child(part("span", "agui-badge").child(icon(glyph)).text(label));
        let mut controls = part("div", "agui-actions");
        for (action, english, chinese, statuses) in CONTROLS {
            if cx.offers(action) && statuses.contains(&props.status()) {
                let button = request_button(cx, action).class("agui-button");
                controls = controls.child(button.text(cx.language().pick(english, chinese)));
            }
        }
        part("div", "agui-tile agui-task-card")
            .attr("data-status", props.status().word())
            .child(head)
            .children(prose("p", "agui-aside", props.description.as_deref()))
            .children(props.progress.map(|percent| progress(percent, cx)))
            .children(steps::list(props.steps.as_deref().unwrap_or_default(), cx))
            .children((!controls.children.is_empty()).then_some(controls))
    }

    fn handle(&mut self, props: &Props, target: &str, _: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        // A page with no script may post a button that the task has outgrown.
        if !CONTROLS.iter().any(|it| it.0 == target && it.3.contains(&props.status())) {
            return Vec::new();
        }
        vec![cx.raise(target, object(&[("status", Value::from(props.status().word()))]))]
    }
}

fn progress(percent: f64, cx: &Cx<'_>) -> Element {
    let done = percent.clamp(0.0, 100.0) / 100.0;
    let bar = el("progress")
        .attr("value", number::plain(done, 0, 3))
        .attr("aria-label", cx.language().pick("Progress", "进度"));
    let figure = part("span", "agui-aside").attr("aria-hidden", "true");
    part("div", "agui-progress").child(bar).child(figure.text(&number::percent(done, cx)))
}
