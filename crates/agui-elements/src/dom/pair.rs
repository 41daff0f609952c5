//! Decides which old child each new child continues.

use std::collections::HashMap;

use agui_view::markup::Node;

/// How far ahead a child without a key looks for its like.
const LOOKAHEAD: usize = 8;

/// For each of `new`, an index into `old`. No index is given twice.
pub fn pair(old: &[Node], new: &[Node]) -> Vec<Option<usize>> {
    let mut by_key: HashMap<_, _> =
        old.iter().zip(0..).filter_map(|(node, at)| Some((key(node)?, at))).collect();
    let mut next = 0;
    let mut find = |node: &Node, left: usize| {
        let surplus = (old.len() - next).checked_sub(left);
        let found = match key(node) {
            Some(key) => by_key.remove(key).filter(|at| is_alike(&old[*at], node)),
            None => (next..old.len())
                .take(1 + surplus.unwrap_or(0).min(LOOKAHEAD))
                .find(|at| is_alike(&old[*at], node)),
        };
        match found {
            Some(at) => next = next.max(at + 1),
            // With no fewer old children left than new ones, this one takes the place of one.
            None if surplus.is_some() => next += 1,
            None => {}
        }
        found
    };
    new.iter().enumerate().map(|(at, node)| find(node, new.len() - at)).collect()
}

fn key(node: &Node) -> Option<&str> {
    match node {
        Node::Text(_) => None,
        Node::Element(element) => element.key.as_deref(),
    }
}

pub fn is_alike(old: &Node, new: &Node) -> bool {
    match (old, new) {
        (Node::Text(_), Node::Text(_)) => true,
        (Node::Element(old), Node::Element(new)) => old.tag == new.tag && old.key == new.key,
        _ => false,
    }
}
