//! Applies A2UI messages. What is wrong with one affects its own surface only.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Ledger, Producer, transaction::Transaction, write::Target};
use crate::{
    Code, Content, Event, Fault, Id, Op, SlotName,
    a2ui::{
        self, Audit, Checker, Delta, MAX_DEPTH, MAX_ITEMS, Message, REFUSED, Raised, Request,
        Surface,
        data::{self, Unwritable},
    },
    fault::quote,
    name::check_id,
    push::{Change, Write},
};

/// How many of its agent's answers a surface keeps.
const MAX_ANSWERS: usize = MAX_ITEMS;
/// A write with no list this long is not worth expanding the surface for, before the turn ends.
const LONG_LIST: usize = 32;

impl Ledger {
    /// What is missing or too large in the surfaces that `by` is writing.
    pub fn surface_fault(&self, by: &str) -> Option<Fault> {
        self.audit(by).into_iter().map(|(_, fault)| fault).reduce(join)
    }

    fn audit(&self, by: &str) -> Vec<(SlotName, Fault)> {
        let open = self.unfinished().filter(|(_, block)| *block.by == *by);
        let faults = open.filter_map(|(slot, block)| {
            let faults = Audit::run(block.surface()?, &self.rules, true);
            Some((slot.clone(), summary(&block.id, faults)?))
        });
        faults.collect()
    }

    fn surface(&self, slot: &SlotName, id: &str) -> Option<&Surface> {
        self.block(slot, id)?.surface()
    }
}

impl Transaction<'_> {
    /// The slot of the surface that a message is about, if that is there already. A new surface
    /// goes to the slot that is named for it, and never replaces one of another domain.
    pub(super) fn surface_home(
        &self,
        producer: &Producer,
        agent: &str,
        write: &Write,
    ) -> Option<SlotName> {
        let Change::A2ui(message) = &write.change else { return None };
        let (id, transcript) = (message.surface.as_ref()?, SlotName::transcript(agent).ok()?);
        let named = write.slot.as_ref().unwrap_or(&transcript);
        let creates = matches!(message.request, Request::Create { .. });
        let holds = |slot: &&SlotName| self.ledger.surface(slot, id).is_some();
        if holds(&named) || creates && *named != transcript {
            return Some(named.clone());
        }
        let homes = || self.ledger.slots.keys().rev().filter(holds);
        let elsewhere = || homes().find(|slot| !creates && producer.may_write(slot.domain()));
        homes().find(|slot| slot.domain() == named.domain()).or_else(elsewhere).cloned()
    }

    pub(super) fn a2ui(&mut self, target: Target, message: Message) {
        let (slot, id) = (target.slot.clone(), message.surface.clone().unwrap_or_default());
        let mut faults = Vec::new();
        let applied = self.apply_message(target, message, &mut faults);
        match applied {
            Ok(true) => {
                let surface = self.ledger.surface(&slot, &id);
                faults.extend(
                    surface.into_iter().flat_map(|it| Audit::run(it, &self.ledger.rules, false)),
                );
            }
            Ok(false) => {}
            Err(fault) => faults.push(fault),
        }
        summary(&id, faults).into_iter().for_each(|fault| self.complain(fault));
    }

    /// Gives whether the surface may now expand too far.
    fn apply_message(
        &mut self,
        target: Target,
        message: Message,
        faults: &mut Vec<Fault>,
    ) -> Result<bool, Fault> {
        let Message { version, kind, surface: id, request } = message;
        let refuse = |field: &str, problem: &str| {
            Code::Invalid.because(problem).in_field(format!("/{kind}/{field}"))
        };
        self.ledger.last_id += 1;
        let (at, rules, slot) =
            (self.ledger.last_id, self.ledger.rules.clone(), target.slot.clone());
        let block = id.as_ref().and_then(|id| self.ledger.block(&slot, id));
        let checker = |path: String| Checker::new(version, &rules, format!("/{kind}/{path}"));

        let (deltas, may_swell) = match (request, block.and_then(|block| block.surface())) {
            (Request::Create { .. }, None) if block.is_some() => {
                return Err(refuse(
                    "surfaceId",
                    "a block of another kind has this id; use another",
                ));
            }
            (Request::Create { theme, send_data_model, components, data }, _) => {
                let theme =
                    checker("theme".into()).theme(theme).map_err(|fault| faults.push(fault));
                let theme = theme.unwrap_or_default();
                let settings = json!({ "version": version.name(), "theme": theme, "sendDataModel": send_data_model });
                let mut surface = Surface::new(settings, at);
                let (deltas, may_swell) = define(&surface, at, components, &checker, faults);
                let data = data.map(|data| Delta::data(at, "".into(), Some(data)));
                deltas.iter().chain(&data).for_each(|delta| surface.apply(delta));
                let op =
                    self.insert(Target { id, ..target }, Content::Surface(surface.into()), None)?;
                self.place(&slot, op);
                return Ok(may_swell);
            }
            (Request::CallRenderer { id: call, function }, surface)
                if surface.is_some() || id.is_none() =>
            {
                let data = a2ui::call_renderer(&call, function, surface, &rules);
                let (name, block_id) = ("rendererFunctionResponse".into(), id.unwrap_or(call));
                self.tell(Event::Event { name, slot, block_id, data });
                return Ok(false);
            }
            (Request::Delete, None) => return Ok(false),
            (Request::Delete, Some(_)) => {
                self.edit(&slot, Op::Delete { id });
                return Ok(false);
            }
            (Request::CallRenderer { .. }, _) | (_, None) => {
                return Err(refuse("surfaceId", "it does not exist; send createSurface first"));
            }
            (_, Some(surface)) if surface.is_v1() != version.is_v1() => {
                let problem =
                    format!("it was created as {}; keep to that version", surface.version());
                return Err(Code::Invalid.because(problem).in_field("/version"));
            }
            (Request::Components(components), Some(surface)) => {
                define(surface, at, components, &checker, faults)
            }
            (Request::Data { path, value }, Some(surface)) => {
                if let (Some(_), Err(cause)) = (&value, data::reach(surface.data(), &path)) {
                    return Err(refuse("path", &format!("{} {}", quote(&path), explain(cause))));
                }
                let is_late_item = path.rsplit('/').next().and_then(data::index) == Some(MAX_ITEMS);
                let may_swell = is_late_item || value.as_ref().is_some_and(has_long_list);
                (vec![Delta::data(at, path, value)], may_swell)
            }
            (Request::Answer { key, answer }, Some(surface))
                if surface.answers().contains_key(&*key) =>
            {
                (vec![Delta::answer(at, key, Some(answer))], false)
            }
            (Request::Answer { .. }, _) => {
                return Err(refuse(
                    "functionCallId",
                    "no such call was made; repeat the call's id",
                ));
            }
        };
        if let Some(id) = id.filter(|_| !deltas.is_empty()) {
            self.edit(&slot, Op::Revise { id, by: Some(target.by), deltas });
        }
        Ok(may_swell)
    }

    /// Turns what a page reports into the message for the agent, or gives `None` if the surface does
    /// not offer it. A call that the agent has had already gives no message.
    pub(super) fn surface_event(
        &mut self,
        slot: &SlotName,
        id: &Id,
        name: &str,
        data: &Value,
    ) -> Option<Option<Value>> {
        let surface = self.ledger.surface(slot, id)?;
        let raised = Raised { id, surface, name, data };
        let Some((key, message)) = raised.call() else {
            return raised.action(self.now, &self.ledger.rules).map(Some);
        };
        let (answers, at) = (surface.answers(), self.ledger.last_id + 1);
        if answers.contains_key(&*key) {
            return Some(None);
        }
        let oldest = answers.keys().next().filter(|_| answers.len() >= MAX_ANSWERS);
        let forget = oldest.map(|oldest| Delta::answer(at, oldest.as_str().into(), None));
        let deltas = forget.into_iter().chain([Delta::answer(at, key, Some(json!({})))]).collect();
        self.ledger.last_id = at;
        self.edit(slot, Op::Revise { id: id.clone(), by: None, deltas });
        Some(Some(message))
    }

    /// Tells a writer that has finished what its surfaces still lack.
    pub(super) fn report_surfaces(&mut self, by: &Id) {
        for (slot, fault) in self.ledger.audit(by) {
            self.complain(fault.clone());
            self.report(slot.domain(), by, fault);
        }
    }
}

/// Checks a list of components. A wrong one leaves what had its id before, or else a placeholder.
/// Also gives whether the list can make the surface swell.
fn define<'a>(
    surface: &Surface,
    at: u64,
    components: Vec<Value>,
    checker: &dyn Fn(String) -> Checker<'a>,
    faults: &mut Vec<Fault>,
) -> (Vec<Delta>, bool) {
    let old = |id: &str| surface.component(id).map(|(component, _)| component);
    let refused = || json!({ "component": REFUSED });
    let mut defined = IndexMap::new();
    for (index, mut component) in components.into_iter().enumerate() {
        let mut checker = checker(format!("components/{index}"));
        let id = component.as_object_mut().and_then(|it| it.shift_remove("id"));
        let id = id.as_ref().and_then(Value::as_str).filter(|id| check_id(id, "id").is_ok());
        let (Some(id), Value::Object(component)) = (id, component) else {
            faults.push(checker.fault("give an object with an `id` of 1 to 256 bytes"));
            continue;
        };
        match checker.component(component, old(id)) {
            _ if defined.contains_key(id) => {
                faults.push(
                    checker.fault(format!("the id {} is in the list twice; rename one", quote(id))),
                );
            }
            Ok(component) => drop(defined.insert(Id::from(id), (index, component))),
            Err(fault) => {
                faults.push(fault);
                defined.extend(old(id).is_none().then(|| (id.into(), (index, refused()))));
            }
        }
        faults.append(&mut checker.remarks);
    }

    let component = |id: &str| defined.get(id).map(|(_, component)| component).or_else(|| old(id));
    let mut closers = Vec::new();
    for cycle in a2ui::find_cycles(defined.keys().map(|id| &**id), component) {
        let Some((place, _, (index, _))) = cycle.iter().rev().find_map(|id| defined.get_full(*id))
        else {
            continue;
        };
        let way: Vec<_> =
            cycle.iter().take(MAX_DEPTH).chain(cycle.first()).map(|id| quote(id)).collect();
        let problem =
            format!("it contains itself ({}); remove one of these links", way.join(" > "));
        faults.push(checker(format!("components/{index}")).fault(problem));
        closers.push(place);
    }
    closers.into_iter().for_each(|place| defined[place].1 = refused());

    let may_swell = defined.values().any(|(_, component)| component["children"].is_object());
    let deltas =
        defined.into_iter().map(|(id, (_, component))| Delta::component(at, id, component));
    (deltas.collect(), may_swell)
}

fn explain(cause: Unwritable) -> &'static str {
    match cause {
        Unwritable::Primitive => {
            "leads through a value that is no object or list; replace that value"
        }
        Unwritable::NotAnIndex => {
            "names an item of a list by something other than its index; use the index"
        }
        Unwritable::TooFar => {
            "has an index over 10000 and past the end of its list; add items in order"
        }
    }
}

fn has_long_list(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.len() >= LONG_LIST || items.iter().any(has_long_list),
        Value::Object(map) => map.values().any(has_long_list),
        _ => false,
    }
}

/// One fault for all of a surface's. Its field is that of the first.
fn summary(id: &str, faults: Vec<Fault>) -> Option<Fault> {
    /// A model mends a few at once better than one, and no better for hearing of hundreds.
    const MOST: usize = 8;
    let others = faults.len().saturating_sub(MOST);
    let mut fault = faults.into_iter().take(MOST).reduce(join)?;
    fault.message = format!("the surface {}: {}", quote(id), fault.message);
    if others > 0 {
        fault.message += &format!("\nand {others} more");
    }
    Some(fault)
}

fn join(mut first: Fault, next: Fault) -> Fault {
    first.message.extend(["\n", &next.message]);
    first
}
