//! The link definitions and footnotes of a document, which may come long after their use.

use std::collections::HashMap;

use crate::markdown::{
    inline::{self, Target},
    key,
};

#[derive(Default)]
pub struct Definitions {
    targets: HashMap<u64, Target>,
    /// The keys whose meaning has changed since the view last looked.
    pub changed: Vec<u64>,
    /// What the draft overwrote.
    draft: Option<Vec<(u64, Option<Target>)>>,
}

impl Definitions {
    pub fn get(&self, key: u64) -> Option<&Target> {
        self.targets.get(&key)
    }

    /// Says whether `source` is a link definition. The first one for a label counts.
    pub(super) fn add_link(&mut self, source: &str) -> bool {
        let Some((key, target)) = parse(source) else { return false };
        if self.get(key).is_none() {
            self.set(key, target);
        }
        true
    }

    /// Says whether `title` completes the definition in `source`.
    pub(super) fn add_title(&mut self, source: &str, title: &str) -> bool {
        let Some((key, target)) = parse(&[source, " ", title].concat()) else { return false };
        if self.get(key).is_some_and(|known| known.url == target.url && known.title.is_empty()) {
            self.set(key, target);
        }
        true
    }

    /// Says whether the footnote is the first with its label.
    pub(super) fn add_footnote(&mut self, key: u64) -> bool {
        let first = self.get(key).is_none();
        if first {
            self.set(key, Target::default());
        }
        first
    }

    fn set(&mut self, key: u64, target: Target) {
        let old = self.targets.insert(key, target);
        self.changed.push(key);
        if let Some(draft) = &mut self.draft {
            draft.push((key, old));
        }
    }

    pub(super) fn begin_draft(&mut self) {
        self.draft = Some(Vec::new());
    }

    pub(super) fn discard_draft(&mut self) {
        for (key, old) in self.draft.take().unwrap_or_default().into_iter().rev() {
            self.changed.push(key);
            match old {
                Some(target) => self.targets.insert(key, target),
                None => self.targets.remove(&key),
            };
        }
    }
}

fn parse(source: &str) -> Option<(u64, Target)> {
    let (label, target) = inline::definition(source)?;
    let url = &target.url;
    // Chinese has no spaces, so CommonMark takes "[1]: 年度报告" for a definition, and hides it.
    let is_address = url.starts_with(|c: char| c.is_ascii()) && url.contains(['/', '.', ':', '#']);
    is_address.then(|| (key::link(label), target))
}
