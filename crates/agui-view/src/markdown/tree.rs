//! The blocks of a document. Each has few children, and remembers its nodes until it changes.

use std::ops::Index;

use crate::markup::Node;

/// A block's place in its [`Tree`].
pub type Id = usize;

pub const ROOT: Id = 0;

/// How many children a group holds.
const GROUP: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Root,
    /// Stands between a block and its many children, so that a change touches few of them.
    Group {
        tag: &'static str,
    },
    /// An element that needs nothing but its tag.
    Plain {
        tag: &'static str,
    },
    Alert(Alert),
    /// `continued` marks the later parts of a list that is too long to be one element.
    List {
        start: Option<usize>,
        loose: bool,
        continued: bool,
    },
    Item {
        done: Option<bool>,
    },
    /// Its text is its label. Only the `first` with a label is the target of references.
    Footnote {
        first: bool,
    },
    Paragraph,
    Heading {
        tag: &'static str,
    },
    /// Its text is its language.
    Code,
    Formula,
    Table,
    Row {
        columns: usize,
    },
    Cell {
        tag: &'static str,
        class: Option<&'static str>,
    },
    /// A stretch of inline text that can be parsed alone, and the character before it.
    Run {
        after: Option<char>,
    },
    /// Some lines of code or TeX.
    Lines {
        first: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Alert {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
}

#[derive(Clone, Default)]
pub struct Block {
    pub kind: Kind,
    pub text: String,
    pub parent: Id,
    pub children: Vec<Id>,
    /// How many blocks were appended to this one, whichever group they went into.
    pub count: usize,
    pub nodes: Option<Vec<Node>>,
}

pub struct Tree {
    blocks: Vec<Block>,
    draft: Option<Draft>,
}

/// What it takes to undo the changes since [`Tree::begin_draft`].
struct Draft {
    len: usize,
    originals: Vec<(Id, Block)>,
}

impl Default for Tree {
    fn default() -> Self {
        Self { blocks: vec![Block::default()], draft: None }
    }
}

impl Index<Id> for Tree {
    type Output = Block;

    fn index(&self, id: Id) -> &Block {
        &self.blocks[id]
    }
}

impl Tree {
    /// Adds a last child to `parent`. The groups after its first children hold 16, 256, 4,096…
    /// blocks, so the tree stays shallow although no block ever moves.
    pub fn append(&mut self, parent: Id, kind: Kind) -> Id {
        let (ungrouped, tag) = match self[parent].kind {
            Kind::Root => (0, "div"),
            Kind::Code | Kind::Formula => (1, "span"),
            Kind::Paragraph | Kind::Heading { .. } | Kind::Cell { .. } => (GROUP, "span"),
            Kind::Plain { tag: "blockquote" }
            | Kind::Alert(_)
            | Kind::Item { .. }
            | Kind::Footnote { .. } => (GROUP, "div"),
            _ => (usize::MAX, ""),
        };
        let mut holder = parent;
        if let Some(mut index) = self[parent].count.checked_sub(ungrouped) {
            let mut size = GROUP;
            while index >= size {
                index -= size;
                size *= GROUP;
            }
            while size > 1 {
                holder = match self[holder].children.last() {
                    Some(&group) if index % size != 0 => group,
                    _ => self.push(holder, Kind::Group { tag }),
                };
                size /= GROUP;
            }
        }
        self.edit(parent).count += 1;
        self.push(holder, kind)
    }

    fn push(&mut self, parent: Id, kind: Kind) -> Id {
        let id = self.blocks.len();
        self.edit(parent).children.push(id);
        self.blocks.push(Block { kind, parent, ..Block::default() });
        id
    }

    /// The last leaf under `id`, or `id` itself if it has no children.
    pub fn last_leaf(&self, mut id: Id) -> Id {
        while let Some(&child) = self[id].children.last() {
            id = child;
        }
        id
    }

    /// Appends the text of all the blocks under `id` to `out`.
    pub fn collect_text(&self, id: Id, out: &mut String) {
        for &child in &self[id].children {
            out.push_str(&self[child].text);
            self.collect_text(child, out);
        }
    }

    pub fn edit(&mut self, id: Id) -> &mut Block {
        self.invalidate(id);
        if let Some(draft) = &mut self.draft
            && id < draft.len
            && draft.originals.iter().all(|(saved, _)| *saved != id)
        {
            draft.originals.push((id, self.blocks[id].clone()));
        }
        &mut self.blocks[id]
    }

    pub fn remember(&mut self, id: Id, nodes: Vec<Node>) {
        self.blocks[id].nodes = Some(nodes);
    }

    /// Forgets the nodes of a block and its ancestors. The block may have gone with a draft.
    pub fn invalidate(&mut self, mut id: Id) {
        while let Some(block) = self.blocks.get_mut(id) {
            block.nodes = None;
            if id == ROOT {
                break;
            }
            id = block.parent;
        }
    }

    pub fn begin_draft(&mut self) {
        self.draft = Some(Draft { len: self.blocks.len(), originals: Vec::new() });
    }

    pub fn discard_draft(&mut self) {
        let Some(draft) = self.draft.take() else { return };
        self.blocks.truncate(draft.len);
        for (id, original) in draft.originals {
            *self.edit(id) = original;
        }
    }
}
