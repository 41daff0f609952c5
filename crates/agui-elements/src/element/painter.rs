//! Decides when mounts are painted, and measures what that costs.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::Mount;
use crate::js;

/// A mount that has rested this long is painted at once, as for the first token of an answer.
const RESTED_MS: f64 = 100.0;
/// The clock is too coarse to time a quick paint, which must still get its share of the layout.
const LEAST_MS: f64 = 0.05;
/// What paints and their layout may take of a frame. The other mounts keep their place in the queue.
const BUDGET_MS: f64 = 6.0;
/// A layout that takes longer, for each unit of painting, is the page's own. Painting less would
/// only starve the slots.
const MOST_FACTOR: f64 = 4.0;

thread_local! {
    static QUEUE: RefCell<VecDeque<Rc<Mount>>> = RefCell::default();
    /// What is left of the budget, in milliseconds of painting alone.
    static LEFT: Cell<f64> = const { Cell::new(BUDGET_MS) };
    /// The mounts that were painted since the last layout, and the time that each took.
    static PAINTED: RefCell<Vec<(Rc<Mount>, f64)>> = RefCell::default();
    static FRAME_IS_DUE: Cell<bool> = const { Cell::new(false) };
    static ON_FRAME: Function = js::callback(|_: JsValue| on_frame());
}

/// Has a mount painted, by the next frame unless there are more than a frame has time for.
pub fn request(mount: &Rc<Mount>) {
    if mount.is_queued.get() {
        return;
    }
    let rest = js::clock() - mount.painted_at.get();
    let is_urgent = rest.is_infinite() || rest > RESTED_MS && LEFT.get() > 0.0;
    if is_urgent && !js::document().hidden() {
        paint(mount);
    } else {
        mount.is_queued.set(true);
        QUEUE.with_borrow_mut(|queue| queue.push_back(mount.clone()));
    }
    await_frame();
}

fn await_frame() {
    if !FRAME_IS_DUE.replace(true) {
        let _ = ON_FRAME.with(|on_frame| js::window().request_animation_frame(on_frame));
    }
}

/// Paints all that is waiting.
pub fn flush() {
    paint_queue(f64::NEG_INFINITY);
}

/// Paints the first that is waiting, and the others while more than `reserve` is left.
fn paint_queue(reserve: f64) {
    // A listener may queue a mount again, for the next frame.
    for _ in 0..QUEUE.with_borrow(VecDeque::len) {
        let Some(mount) = QUEUE.with_borrow_mut(VecDeque::pop_front) else { return };
        mount.is_queued.set(false);
        paint(&mount);
        if LEFT.get() <= reserve {
            return await_frame();
        }
    }
}

fn paint(mount: &Rc<Mount>) {
    let began = js::clock();
    if mount.paint() {
        let ended = js::clock();
        mount.painted_at.set(ended);
        LEFT.set(LEFT.get() - (ended - began));
        // A hidden tab has no frames, so its measurements would pile up.
        if !js::document().hidden() {
            let took = (ended - began).max(LEAST_MS);
            PAINTED.with_borrow_mut(|painted| painted.push((mount.clone(), took)));
        }
    }
}

fn on_frame() {
    FRAME_IS_DUE.set(false);
    paint_queue(0.0);
    // The layout is due next anyway. Timing it here spares each frame a task that waits for it.
    let began = js::clock();
    js::document().document_element().map(|page| page.scroll_height());
    report(js::clock() - began);
}

/// Tells each slot's connection what its elements took, with a share of the layout in proportion.
fn report(layout: f64) {
    let mut painted = PAINTED.take();
    let script: f64 = painted.iter().map(|(_, took)| took).sum();
    let factor = 1.0 + layout / script.max(LEAST_MS);
    LEFT.set(BUDGET_MS / factor.min(MOST_FACTOR));
    while let Some((mount, mut took)) = painted.pop() {
        // The elements of one slot are painted one after the other.
        let is_twin = |(other, _): &mut (Rc<Mount>, f64)| {
            !Rc::ptr_eq(other, &mount) && other.is_for(Some(&mount.slot), Some(&mount.connection))
        };
        while let Some((_, more)) = painted.pop_if(is_twin) {
            took += more;
        }
        mount.connection.rendered(&mount.slot, took * factor);
    }
}
