//! Which subschemas a schema has, and what each applies to.

use std::collections::{HashMap, HashSet};

use jsonschema::Draft;
use serde_json::{Map, Value};

use super::{Problem, child_pointer};
use crate::check_pattern;

const MAX_SUBSCHEMAS: usize = 50_000;
const MAX_PATTERNS: usize = 200;
const MAX_NESTING: usize = 100;

/// The subschemas, of which the first is the whole.
#[derive(Debug)]
pub(super) struct Outline {
    pub draft: Draft,
    pub nodes: Vec<Node>,
}

#[derive(Debug, Default)]
pub(super) struct Node {
    pub pointer: String,
    /// The targets of its references.
    pub references: Vec<usize>,
    /// The other subschemas that apply to the same value.
    pub same: Vec<usize>,
    pub properties: HashMap<String, usize>,
    /// The subschemas that may apply to any member or item.
    pub members: Vec<usize>,
    /// Whether it has an `unevaluated` keyword, which goes through its neighbours again.
    pub revisits: bool,
}

#[derive(Default)]
struct Survey<'a> {
    nodes: Vec<Node>,
    known: HashMap<*const Value, usize>,
    anchors: HashMap<&'a str, usize>,
    references: Vec<(usize, &'a str)>,
    patterns: HashSet<&'a str>,
    inner_id: Option<usize>,
    has_item_lists: bool,
}

impl Outline {
    pub fn of(schema: &Value) -> Result<Self, Problem> {
        let mut survey = Survey::default();
        survey.visit(schema, String::new(), 0)?;
        while let Some((from, reference)) = survey.references.pop() {
            let target = survey.resolve(schema, from, reference)?;
            survey.nodes[from].references.push(target);
            if let Some(node) = survey.inner_id {
                let message = "only the whole schema may have an `$id` when `$ref` is used";
                return Err(survey.problem(node, "$id", message));
            }
        }
        let draft = match schema["$schema"].as_str() {
            Some(uri) if uri.contains("/draft-0") => Draft::Draft7,
            Some(uri) if uri.contains("2019-09") => Draft::Draft201909,
            None if survey.has_item_lists => Draft::Draft201909,
            _ => Draft::Draft202012,
        };
        Ok(Self { draft, nodes: survey.nodes })
    }
}

impl<'a> Survey<'a> {
    fn problem(&self, node: usize, keyword: &str, message: &str) -> Problem {
        Problem::new(&child_pointer(&self.nodes[node].pointer, keyword), keyword, message)
    }

    fn visit(
        &mut self,
        schema: &'a Value,
        pointer: String,
        depth: usize,
    ) -> Result<usize, Problem> {
        if let Some(&node) = self.known.get(&std::ptr::from_ref(schema)) {
            return Ok(node);
        }
        let node = self.nodes.len();
        if node == MAX_SUBSCHEMAS || depth > MAX_NESTING || pointer.len() > 2000 {
            return Err(Problem::new("", "limit", "the schema is too large or too deeply nested"));
        }
        self.known.insert(schema, node);
        self.nodes.push(Node { pointer, ..Node::default() });
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            self.note(node, keyword, value)?;
            self.descend(node, keyword, value, depth)?;
        }
        Ok(node)
    }

    fn note(&mut self, node: usize, keyword: &str, value: &'a Value) -> Result<(), Problem> {
        match (keyword, value) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(reference)) => {
                self.references.push((node, reference));
            }
            ("$id", Value::String(id)) if !id.starts_with('#') && node > 0 => {
                self.inner_id = Some(node);
            }
            ("$id" | "$anchor" | "$dynamicAnchor", Value::String(name)) => {
                let name = name.trim_start_matches('#');
                let other = self.anchors.insert(name, node).is_some_and(|other| other != node);
                if other && !name.starts_with('/') {
                    return Err(self.problem(node, keyword, "another subschema has this name"));
                }
            }
            ("pattern", Value::String(pattern)) => self.check(node, keyword, pattern)?,
            ("patternProperties", Value::Object(patterns)) => {
                patterns.keys().try_for_each(|pattern| self.check(node, keyword, pattern))?;
            }
            ("items", Value::Array(_)) => self.has_item_lists = true,
            ("unevaluatedItems" | "unevaluatedProperties", _) => self.nodes[node].revisits = true,
            _ => {}
        }
        Ok(())
    }

    fn check(&mut self, node: usize, keyword: &str, pattern: &'a str) -> Result<(), Problem> {
        if !self.patterns.insert(pattern) {
            return Ok(());
        }
        if self.patterns.len() > MAX_PATTERNS {
            let message = format!("a schema may have {MAX_PATTERNS} different patterns");
            return Err(self.problem(node, keyword, &message));
        }
        check_pattern(pattern).map_err(|message| self.problem(node, keyword, &message))
    }

    fn descend(
        &mut self,
        node: usize,
        keyword: &str,
        value: &'a Value,
        depth: usize,
    ) -> Result<(), Problem> {
        let (named, same) = match keyword {
            "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => (false, true),
            "dependencies" | "dependentSchemas" => (true, true),
            "properties" | "patternProperties" | "$defs" | "definitions" => (true, false),
            "items"
            | "prefixItems"
            | "additionalItems"
            | "unevaluatedItems"
            | "contains"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames" => (false, false),
            _ => return Ok(()),
        };
        let at = child_pointer(&self.nodes[node].pointer, keyword);
        let children: Vec<(Option<String>, &Value)> = match value {
            Value::Object(map) if named => entries(map),
            Value::Array(list) => (0..).map(|i: usize| Some(i.to_string())).zip(list).collect(),
            _ => vec![(None, value)],
        };
        for (key, schema) in children {
            let pointer = key.as_ref().map_or_else(|| at.clone(), |key| child_pointer(&at, key));
            let child = self.visit(schema, pointer, depth + 1)?;
            let parent = &mut self.nodes[node];
            match (keyword, key) {
                ("$defs" | "definitions", _) => {}
                ("properties", Some(key)) => drop(parent.properties.insert(key, child)),
                _ if same => parent.same.push(child),
                _ => parent.members.push(child),
            }
        }
        Ok(())
    }

    fn resolve(&mut self, root: &'a Value, from: usize, reference: &str) -> Result<usize, Problem> {
        let (base, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if !base.is_empty() && root["$id"].as_str().map(|id| id.trim_end_matches('#')) != Some(base)
        {
            let message = "other documents are never fetched; put the target under `$defs`";
            return Err(self.problem(from, "$ref", message));
        }
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        match (root.pointer(&fragment), self.anchors.get(&*fragment)) {
            (Some(target), _) => self.visit(target, fragment.into_owned(), 0),
            (None, Some(&node)) => Ok(node),
            _ => Err(self.problem(from, "$ref", &format!("nothing is at `{reference}`"))),
        }
    }
}

fn entries(map: &Map<String, Value>) -> Vec<(Option<String>, &Value)> {
    map.iter().map(|(key, schema)| (Some(key.clone()), schema)).collect()
}
