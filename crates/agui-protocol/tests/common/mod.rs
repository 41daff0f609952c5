//! What the stories and the simulation share.

use std::sync::Arc;

use agui_protocol::{
    Code, Component, Limits, SlotName,
    ledger::{Cleaned, Rules, Verdict},
};

pub fn rules(limits: Limits) -> Arc<Rules> {
    let clean_html = Box::new(|source: &str| Ok(clean(source)));
    let check_component = Box::new(|_: Option<&Component>, new: &Component| judge(new));
    let patterns = agui_protocol::a2ui::Patterns { check: |_| Ok(()), matches: |_, _| None };
    Arc::new(Rules {
        limits,
        inspect: false,
        media_origins: Vec::new(),
        clean_html,
        slot_checks: Default::default(),
        check_component,
        patterns,
    })
}

/// A catalog that takes any component but one with the prop `wrong`.
fn judge(component: &Component) -> Verdict {
    match component.props.get("wrong") {
        Some(_) => Verdict::Unfit(Code::Invalid.because("remove it").in_field("props/wrong")),
        None => Verdict::Sound,
    }
}

/// A cleaner for a language of one tag. Like the real one, it hides a half-written tag and closes
/// what is open. The gateway's tests use the real one.
pub fn clean(source: &str) -> Cleaned {
    let half_written = source.rfind('<').filter(|start| !source[*start..].contains('>'));
    let whole = &source[..half_written.unwrap_or(source.len())];
    let open = whole.matches("<b>").count().saturating_sub(whole.matches("</b>").count());
    let settled = open == 0 && half_written.is_none();
    Cleaned { html: [whole, &"</b>".repeat(open)].concat(), settled }
}

pub fn name(slot: &str) -> SlotName {
    slot.parse().expect("a slot name")
}
