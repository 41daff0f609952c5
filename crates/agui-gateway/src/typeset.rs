//! Supplies highlighting and MathML for the code and formulas in Markdown blocks, in the background.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::Arc,
    time::Duration,
};

use agui_protocol::{Content, Edit, Fault, Id, Op, SlotName, ledger::Ledger};
use agui_view::markdown::{Scanner, Snippet, SnippetKind};
use tokio::sync::Semaphore;

use crate::{
    hub::Hub,
    stream::{State, Stream},
};

/// Lets a few tokens gather before a block is read again.
const DELAY: Duration = Duration::from_millis(50);
/// Every fence and formula has one of these. Text without them is never parsed on the server.
const MARKERS: [char; 4] = ['`', '~', '$', '\\'];

type Place = (SlotName, Id);

#[derive(Default)]
pub(crate) struct Typesetter {
    /// The open blocks that have been read, each with the revision that its scanner belongs to.
    scanners: HashMap<Place, (u64, Scanner)>,
    unread: HashSet<Place>,
    working: bool,
}

impl Typesetter {
    fn wants(&self, ledger: &Ledger, Edit { slot, op }: &Edit) -> Option<Place> {
        let id = op.id()?;
        let text = match (op, op.block()) {
            (Op::Mark { .. }, _) => &ledger.slots().get(slot)?.get(id)?.content,
            (_, block) => &block?.content,
        };
        let Content::Markdown(text) = text else { return None };
        let place = (slot.clone(), id.clone());
        // A closing fence counts only once its line has ended.
        let may_close = text.contains('\n') && (self.working || self.scanners.contains_key(&place));
        (may_close || text.contains(MARKERS)).then_some(place)
    }
}

/// Starts work on the blocks in which these edits may have completed code or a formula.
pub(crate) fn notice(hub: &Hub, stream: &Arc<Stream>, state: &mut State, edits: &[Edit]) {
    let State { typesetter, ledger, .. } = state;
    for edit in edits {
        if let Some(place) = typesetter.wants(ledger, edit) {
            typesetter.unread.insert(place);
        }
    }
    if !typesetter.unread.is_empty() && !mem::replace(&mut typesetter.working, true) {
        hub.runtime.spawn(work(stream.clone(), hub.typesetting.clone()));
    }
}

async fn work(stream: Arc<Stream>, cores: Arc<Semaphore>) -> Result<(), Fault> {
    loop {
        tokio::time::sleep(DELAY).await;
        let unread = {
            let State { typesetter, ledger, .. } = &mut *stream.lock()?;
            if typesetter.unread.is_empty() {
                let exists = |(slot, id): &Place| {
                    ledger.slots().get(slot).is_some_and(|it| it.get(id).is_some())
                };
                typesetter.scanners.retain(|place, _| exists(place));
                typesetter.working = false;
                return Ok(());
            }
            mem::take(&mut typesetter.unread)
        };
        for place in unread {
            let (stream, _core) = (stream.clone(), cores.acquire().await);
            // If a library panics on some source, that source stays plain.
            _ = tokio::task::spawn_blocking(move || typeset_block(&stream, place)).await;
        }
    }
}

fn typeset_block(stream: &Arc<Stream>, place: Place) -> Option<()> {
    let (slot, id) = &place;
    let (scanner, (block, revision)) = {
        let mut state = stream.lock().ok()?;
        (state.typesetter.scanners.remove(&place), state.ledger.slots().get(slot)?.share(id)?)
    };
    let Content::Markdown(source) = &block.content else { return None };
    let scanner = scanner.filter(|(written, _)| *written == revision.written);
    let mut scanner = scanner.map_or_default(|(_, scanner)| scanner);
    let is_open = block.state.is_open();
    let mut snippets = scanner.scan(source, is_open);
    if !snippets.is_empty() {
        let done: HashSet<_> = block.typeset.iter().map(|(key, _)| *key).collect();
        snippets.retain(|snippet| !done.contains(&snippet.key));
    }
    drop(block);

    for piece in snippets.iter().filter_map(|it| Some((it.key, render(it)?.into()))) {
        let supplied = stream.change(|state, now| {
            state.ledger.typeset(now, slot, id, revision, piece);
            Ok(())
        });
        supplied.ok()?;
    }
    if is_open {
        stream.lock().ok()?.typesetter.scanners.insert(place, (revision.written, scanner));
    }
    Some(())
}

fn render(Snippet { kind, source, .. }: &Snippet) -> Option<String> {
    match kind {
        SnippetKind::Code { language } => agui_content::highlight(language, source),
        SnippetKind::InlineMath => agui_content::mathml(source, false),
        SnippetKind::DisplayMath => agui_content::mathml(source, true),
    }
}
