//! Joins the loader's modules into one classic script. `cargo install` has no bundler to do that.
//!
//! The modules keep to what this can read: imports of one line, and top-level names that differ.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// The script, and the files that it was made of.
pub fn classic(entry: &Path) -> Result<(String, Vec<PathBuf>)> {
    let (mut body, mut files) = (String::new(), Vec::new());
    include(entry, &mut body, &mut files)?;
    Ok((format!("(() => {{\n\"use strict\";\n{body}}})();\n"), files))
}

fn include(module: &Path, body: &mut String, files: &mut Vec<PathBuf>) -> Result<()> {
    let module = module.canonicalize().with_context(|| format!("reading {}", module.display()))?;
    if files.contains(&module) {
        return Ok(());
    }
    files.push(module.clone());
    for line in fs::read_to_string(&module)?.lines().map(str::trim) {
        let is_comment = line.starts_with("//")
            || line == "/**"
            || line.starts_with("/**") && line.find("*/") == Some(line.len() - 2)
            || line.starts_with('*');
        if let Some(import) = line.strip_prefix("import ") {
            let path =
                import.split('"').nth(1).with_context(|| format!("`{line}` names no file"))?;
            include(&module.with_file_name(path), body, files)?;
        } else if !is_comment && !line.is_empty() {
            body.extend([line.trim_prefix("export "), "\n"]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_module_comes_once_and_before_its_users() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        write("a.js", "/**\r\n * One.\r\n */\r\nexport const a = /** @type {1} */ (1);\r\n");
        write("b.js", "import { a } from \"./a.js\";\n\n// Two.\nexport const b = a;\n");
        write("c.js", "import { b } from \"./b.js\";\nimport { a } from \"./a.js\";\nf(a, b);\n");
        let (script, files) = classic(&folder.path().join("c.js")).unwrap();
        let body = "const a = /** @type {1} */ (1);\nconst b = a;\nf(a, b);\n";
        assert_eq!(script, format!("(() => {{\n\"use strict\";\n{body}}})();\n"));
        assert_eq!(files.len(), 3);
    }
}
