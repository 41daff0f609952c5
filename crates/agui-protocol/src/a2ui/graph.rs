//! Checks how a surface's components hang together.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    EXTENSION, MAX_DEPTH, MAX_ITEMS, MAX_PARTS, ROOT, Resolver, Surface,
    check::{as_mounted, is_dynamic},
    data,
};
use crate::{
    Code, Component, Fault,
    fault::quote,
    ledger::{Rules, Verdict},
};

/// The ids of a component's children, each with the path that it is repeated over, if it is.
fn children(component: &Value) -> impl Iterator<Item = (&str, Option<&str>)> {
    let list = |name: &str| component[name].as_array().into_iter().flatten();
    let single = ["child", "trigger", "content"].into_iter().map(|name| &component[name]);
    let ids = single.chain(list("children")).chain(list("tabs").map(|tab| &tab["child"]));
    let template = &component["children"];
    let repeated = template["componentId"].as_str().map(|id| (id, template["path"].as_str()));
    ids.filter_map(|id| Some((id.as_str()?, None))).chain(repeated)
}

/// Finds the components among `starts` that contain themselves, each with the way round.
///
/// A template over a relative path is no cycle: it draws a tree, and ends where the data does.
pub(crate) fn find_cycles<'a>(
    starts: impl Iterator<Item = &'a str>,
    component: impl Fn(&str) -> Option<&'a Value>,
) -> Vec<Vec<&'a str>> {
    let descends = |path: &str| !path.starts_with('/') && !data::join("", path).is_empty();
    let edges = |id| {
        let all = component(id).into_iter().flat_map(children);
        all.filter(move |(_, path)| !path.is_some_and(descends)).map(|(id, _)| id)
    };
    // The place on the stack of each component that was met, until it is done with.
    let (mut met, mut cycles) = (HashMap::new(), Vec::new());
    for start in starts {
        let mut stack = Vec::new();
        let mut next = Some(start);
        loop {
            match next.map(|id| (id, met.get(id))) {
                Some((id, None)) => {
                    met.insert(id, Some(stack.len()));
                    stack.push((id, edges(id)));
                }
                Some((_, Some(Some(place)))) if cycles.len() < MAX_DEPTH => {
                    cycles.push(stack[*place..].iter().map(|(id, _)| *id).collect());
                }
                Some(_) => {}
                None => met.extend(stack.pop().map(|(id, _)| (id, None))),
            }
            let Some((_, rest)) = stack.last_mut() else { break };
            next = rest.next();
        }
    }
    cycles
}

impl Surface {
    /// Whether all of it has arrived, and it has something to fill in.
    pub fn awaits_input(&self) -> bool {
        let mut ids = self.reachable().flat_map(|(_, component)| children(component));
        ids.all(|(id, _)| self.component(id).is_some())
            && self.reachable().any(|(_, component)| component.get("value").is_some())
    }

    /// The components that can be reached from the root, each once.
    pub fn reachable(&self) -> impl Iterator<Item = (&str, &Value)> {
        let (mut waiting, mut seen) = (vec![ROOT], HashSet::from([ROOT]));
        std::iter::from_fn(move || {
            loop {
                let id = waiting.pop()?;
                if let Some((component, _)) = self.component(id) {
                    waiting
                        .extend(children(component).map(|(id, _)| id).filter(|id| seen.insert(id)));
                    return Some((id, component));
                }
            }
        })
    }
}

/// Expands a surface as a page would, to find what the page cannot show.
pub(crate) struct Audit<'a> {
    surface: &'a Surface,
    rules: &'a Rules,
    /// Whether the agent has finished, so that what is missing will not come.
    is_final: bool,
    parts: usize,
    budget: usize,
    /// The components that a fault was found in.
    blamed: HashSet<&'a str>,
    faults: Vec<Fault>,
}

impl<'a> Audit<'a> {
    pub fn run(surface: &'a Surface, rules: &'a Rules, is_final: bool) -> Vec<Fault> {
        let (blamed, faults) = Default::default();
        let mut audit =
            Self { surface, rules, is_final, parts: 0, budget: 64 << 20, blamed, faults };
        audit.visit(ROOT, "", 0);
        audit.faults
    }

    fn visit(&mut self, id: &'a str, item: &str, depth: usize) {
        self.parts += 1;
        if self.parts == MAX_PARTS + 1 {
            self.blame(id, format!("the surface expands past the limit of {MAX_PARTS} components here; send fewer items"));
        }
        let Some((component, _)) = self.surface.component(id) else {
            if self.is_final {
                self.blame(id, "it never arrived; send a component with this id".into());
            }
            return;
        };
        if depth == MAX_DEPTH {
            return self.blame(
                id,
                format!("it is nested past the limit of {MAX_DEPTH} levels; flatten the layout"),
            );
        }
        if self.is_final && component["component"] == EXTENSION {
            self.check_bound_props(id, component, item);
        }
        for (child, path) in children(component) {
            match path {
                _ if self.parts > MAX_PARTS => return,
                Some(path) => self.repeat(id, child, &data::join(item, path), depth + 1),
                None => self.visit(child, item, depth + 1),
            }
        }
    }

    fn repeat(&mut self, parent: &'a str, id: &'a str, path: &str, depth: usize) {
        let count =
            data::get(self.surface.data(), path).and_then(Value::as_array).map_or(0, Vec::len);
        if count > MAX_ITEMS {
            let limit = format!("over the limit of {MAX_ITEMS}; send fewer, or use a DataTable");
            self.blame(
                parent,
                format!("it repeats over {count} items at {}, {limit}", quote(path)),
            );
        }
        if self.surface.component(id).is_none() {
            return self.visit(id, path, depth);
        }
        for index in 0..count.min(MAX_ITEMS) {
            if self.parts <= MAX_PARTS {
                self.visit(id, &format!("{path}/{index}"), depth);
            }
        }
    }

    fn check_bound_props(&mut self, id: &'a str, component: &Value, item: &str) {
        if self.budget == 0 || self.blamed.contains(id) || !is_dynamic(&component["props"]) {
            return;
        }
        let mut resolver =
            Resolver::new(self.surface, self.surface.data(), item, &self.rules.patterns);
        resolver.budget = self.budget;
        let props = resolver.props(component);
        self.budget = resolver.budget;
        let bound = Component { props, loading: false, ..as_mounted(component) };
        if !resolver.uses_agent
            && self.budget > 0
            && let Verdict::Unfit(fault) = (self.rules.check_component)(None, &bound)
        {
            self.blame(id, format!("with its data bound, {fault}"));
        }
    }

    fn blame(&mut self, id: &'a str, problem: String) {
        if self.blamed.insert(id) {
            let field = format!("/components/{}", id.replace('~', "~0").replace('/', "~1"));
            self.faults.push(Code::Invalid.because(problem).in_field(field));
        }
    }
}
