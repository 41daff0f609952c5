//! Shortens the names by which a module and its glue call each other. Each ends in a hash, which no
//! compressor can shrink, and stands in both files.

use std::cmp::Reverse;

use walrus::Module;

/// Renames the module's imports and exports, and gives the glue that fits it then.
pub fn shorten(module: &mut Module, mut glue: String) -> String {
    let imports = module.imports.iter_mut().map(|import| &mut import.name);
    let exports = module.exports.iter_mut().map(|export| &mut export.name);
    let is_made_up =
        |name: &&mut String| name.starts_with("__wbg_") || name.starts_with("wasm_bindgen_");
    let mut names: Vec<_> = imports.chain(exports).filter(is_made_up).zip(0..).collect();
    // One name may hold another.
    names.sort_by_key(|(name, _)| Reverse(name.len()));
    for (name, number) in names {
        let short = format!("${number}");
        glue = glue.replace(name.as_str(), &short);
        *name = short;
    }
    glue
}
