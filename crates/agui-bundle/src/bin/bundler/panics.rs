//! Takes the reports of panics out of a module that has no panic hook to print them. Every check
//! stays, and still traps.

use std::ops::Range;

use walrus::{ConstExpr, DataKind, Module, ir::Value};

/// Functions of `core` that do nothing but panic.
const PANICS: [&str; 6] = [
    "::panicking::",
    "::slice_index_fail",
    "::slice_error_fail",
    "::len_mismatch_fail",
    "::unwrap_failed",
    "::expect_failed",
];
/// A `core::panic::Location`: the address and length of a path, a line and a column.
const LOCATION_BYTES: usize = 16;

/// Leaves wasm-opt to remove what is then unused.
pub fn silence(module: &mut Module) {
    for function in module.funcs.iter_mut().filter(|it| it.name.as_deref().is_some_and(reports)) {
        let code = function.kind.unwrap_local_mut();
        code.block_mut(code.entry_block()).instrs.clear();
        code.builder_mut().func_body().unreachable();
    }
    for id in module.data.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        let segment = module.data.get_mut(id);
        if let DataKind::Active { offset: ConstExpr::Value(Value::I32(base)), .. } = segment.kind {
            erase_locations(&mut segment.value, base as usize);
        }
    }
}

/// Whether the function with this name only reports a panic.
pub fn reports(name: &str) -> bool {
    let path = name.split('<').next().unwrap_or_default();
    let is_core = path.starts_with("core[") || path.starts_with("core::");
    // Only `unwrap` prints this error so, which takes the Unicode tables for escaping.
    let is_debug = name.contains("::StringError as core") && name.ends_with("::fmt::Debug>::fmt");
    is_debug || is_core && PANICS.iter().any(|part| path.contains(part))
}

/// Zeroes each location and its path in `data`, which starts at the address `base`.
fn erase_locations(data: &mut [u8], base: usize) {
    let location = |at: usize| -> Option<[Range<usize>; 2]> {
        let (words, _) = data.get(at..at + LOCATION_BYTES)?.as_chunks();
        let [address, length] = [0, 1].map(|index| u32::from_le_bytes(words[index]) as usize);
        let start = address.checked_sub(base)?;
        // Of all strings, only the path of a location has a NUL just past its end.
        let is_path = data.get(start..=start + length)?.ends_with(b".rs\0");
        is_path.then_some([at..at + LOCATION_BYTES, start..start + length])
    };
    let found: Vec<_> = (0..data.len()).step_by(4).filter_map(location).flatten().collect();
    found.into_iter().for_each(|range| data[range].fill(0));
}
