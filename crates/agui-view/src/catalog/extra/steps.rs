//! The steps of a piece of work, and how far each has come.

use super::parts::{part, prose, title, unseen};
use crate::{
    Language,
    catalog::{
        Component, Cx, Icon, icon, lucide,
        props::{keywords, props},
    },
    markup::{Element, el},
};

#[cfg(feature = "schema")]
pub const MOST_STEPS: usize = 1_000;

props! {
    pub struct Props {
        /// What the steps lead to.
        title: Option<String>,
        /// The steps, in order. An update gives the whole list again.
        #[schema(length(max = MOST_STEPS))]
        steps: Vec<Step>,
    }
}

props! {
    pub struct Step {
        /// What is done in this step.
        title: String,
        /// More about it, or its outcome.
        description: Option<String>,
        /// The default is `pending`.
        status: Option<Status>,
    }
}

keywords! {
    pub enum Status {
        Pending = "pending",
        Running = "running",
        Paused = "paused",
        Completed = "completed",
        Failed = "failed",
    }
}

impl Status {
    pub fn look(self, language: Language) -> (Icon, &'static str) {
        let (glyph, english, chinese) = match self {
            Self::Pending => (lucide::LuCircle, "Pending", "待处理"),
            Self::Running => (lucide::LuLoaderCircle, "Running", "运行中"),
            Self::Paused => (lucide::LuCirclePause, "Paused", "已暂停"),
            Self::Completed => (lucide::LuCircleCheck, "Completed", "已完成"),
            Self::Failed => (lucide::LuCircleX, "Failed", "失败"),
        };
        (glyph, language.pick(english, chinese))
    }
}

#[derive(Default)]
pub struct Steps;

impl Component for Steps {
    const NAME: &str = "steps";
    const DESCRIPTION: &str = "The steps of a plan or a process, each with its status.";
    type Props = Props;

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        part("div", "agui-tile")
            .children(title(props.title.as_deref()))
            .children(list(&props.steps, cx))
    }
}

pub fn list(steps: &[Step], cx: &Cx<'_>) -> Option<Element> {
    let mut list = part("ol", "agui-steps");
    for step in steps {
        let status = step.status.unwrap_or_default();
        let (glyph, label) = status.look(cx.language());
        let words = el("div")
            .children(prose("p", "agui-step-title", Some(&step.title)))
            .child(unseen(label))
            .children(prose("p", "agui-aside", step.description.as_deref()));
        let item = el("li")
            .attr("data-status", status.word())
            .attr_if("aria-current", (status == Status::Running).then_some("step"));
        list = list.child(item.child(icon(glyph)).child(words));
    }
    (!steps.is_empty()).then_some(list)
}
