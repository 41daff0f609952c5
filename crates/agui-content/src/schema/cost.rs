//! Bounds the work of a check before it starts, since a validator cannot be interrupted.

use std::collections::HashMap;

use serde_json::Value;

use super::{Problem, outline::Outline};

/// The most times that subschemas are applied for a verdict, for which jsonschema remembers what
/// each reference gave.
const MAX_STEPS: u64 = 2_000_000;
/// The same for listing the errors, where every path through the schema may give its own.
const MAX_DETAILED_STEPS: u64 = 200_000;
/// The most subschemas that may be open at once, each of which takes stack.
const MAX_DEPTH: usize = 200;

/// What applying a subschema to a value takes, if every branch is tried.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    steps: u64,
    depth: usize,
}

impl Cost {
    pub fn allows_details(self) -> bool {
        self.steps <= MAX_DETAILED_STEPS
    }

    fn include(&mut self, inner: Self) {
        self.steps = self.steps.saturating_add(inner.steps);
        self.depth = self.depth.max(inner.depth + 1);
    }
}

pub(super) struct Meter<'a> {
    outline: &'a Outline,
    known: HashMap<(usize, *const Value), Cost>,
    steps: u64,
}

impl<'a> Meter<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        Self { outline, known: HashMap::new(), steps: 0 }
    }

    /// Refuses references that loop or multiply without moving on to a part of the value.
    pub fn check_references(mut self) -> Result<(), Problem> {
        let (nodes, scalar) = (self.outline.nodes.iter().enumerate(), Value::Null);
        for (index, node) in nodes.filter(|(_, node)| !node.references.is_empty()) {
            if !self.measure(index, &scalar, 0).is_some_and(Cost::allows_details) {
                let message = "the references from here loop or multiply; \
                    a schema may refer to itself only for a property or an item";
                return Err(Problem::new(&format!("{}/$ref", node.pointer), "$ref", message));
            }
        }
        Ok(())
    }

    /// Gives `None` past a limit.
    pub fn measure(&mut self, index: usize, value: &Value, depth: usize) -> Option<Cost> {
        let node = &self.outline.nodes[index];
        let steps = 1 + match value {
            Value::String(text) => text.len() / 64,
            Value::Array(items) => items.len(),
            Value::Object(members) => members.len(),
            _ => 0,
        } as u64;
        self.steps += steps + node.references.len() as u64;
        (self.steps <= MAX_STEPS && depth <= MAX_DEPTH).then_some(())?;
        let mut cost = Cost { steps, depth: 0 };
        for &target in &node.references {
            let key = (target, std::ptr::from_ref(value));
            let known = self.known.get(&key).copied();
            let inner = known.or_else(|| self.measure(target, value, depth + 1))?;
            self.known.insert(key, inner);
            cost.include(inner);
        }
        for _ in 0..=u8::from(node.revisits) {
            for &other in &node.same {
                cost.include(self.measure(other, value, depth + 1)?);
            }
        }
        let items = value.as_array().into_iter().flatten().map(|item| (None, item));
        let members = value.as_object().into_iter().flatten();
        for (named, member) in items.chain(members.map(|(k, v)| (node.properties.get(k), v))) {
            for &child in named.into_iter().chain(&node.members) {
                cost.include(self.measure(child, member, depth + 1)?);
            }
        }
        (depth + cost.depth <= MAX_DEPTH).then_some(cost)
    }
}
