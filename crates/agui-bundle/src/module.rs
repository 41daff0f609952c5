//! A compiled crate with the JavaScript that binds it, and the files that they are served as.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use anyhow::Result;
use walkdir::WalkDir;

/// The part that the bundler splits off the elements.
pub const COMPONENTS: &str = "components.wasm";

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Hash)]
pub struct Module {
    wasm: Vec<u8>,
    components: Option<Vec<u8>>,
    glue: String,
    /// The crates' own JavaScript, each by the path that the glue imports it from.
    snippets: Vec<(String, String)>,
}

impl Module {
    /// Reads what wasm-bindgen wrote.
    pub fn read(folder: &Path) -> Result<Self> {
        let glue = fs::read_to_string(folder.join("module.js"))?;
        let mut snippets = Vec::new();
        for entry in WalkDir::new(folder).min_depth(2).sort_by_file_name() {
            let path = entry?.into_path();
            let import = format!("./{}", path.strip_prefix(folder)?.display()).replace('\\', "/");
            // Bundled glue holds its snippets, and has their paths only as the keys of imports.
            let is_imported = QUOTES.iter().any(|quote| glue.contains(&from(*quote, &import)));
            if path.is_file() && is_imported {
                snippets.push((import, fs::read_to_string(path)?));
            }
        }
        let components = Some(folder.join(COMPONENTS)).filter(|file| file.exists());
        let components = components.map(fs::read).transpose()?;
        Ok(Self { wasm: fs::read(folder.join("module_bg.wasm"))?, components, glue, snippets })
    }

    /// One hash for all the files, so that a cache never pairs old glue with new wasm.
    pub fn digest(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// Writes `STEM.js`, `STEM.wasm`, any `STEM.components.wasm` and a `STEM.N.js` for each
    /// snippet, with no sub-folder.
    pub fn write(mut self, folder: &Path, stem: &str) -> Result<()> {
        for (number, (import, source)) in self.snippets.iter().enumerate() {
            let name = format!("{stem}.{number}.js");
            for quote in QUOTES {
                // The wasm's own imports have the same path as their key, which must stay.
                self.glue =
                    self.glue.replace(&from(quote, import), &from(quote, &format!("./{name}")));
            }
            fs::write(folder.join(name), source)?;
        }
        if let Some(components) = self.components {
            fs::write(folder.join(format!("{stem}.{COMPONENTS}")), components)?;
        }
        fs::write(folder.join(format!("{stem}.js")), self.glue)?;
        Ok(fs::write(folder.join(format!("{stem}.wasm")), self.wasm)?)
    }
}

fn from(quote: char, path: &str) -> String {
    format!("from {quote}{path}{quote}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(snippet: &str) -> Module {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, content: &str| fs::write(folder.path().join(name), content).unwrap();
        fs::create_dir_all(folder.path().join("snippets/a-1/js")).unwrap();
        write("snippets/a-1/js/used.js", snippet);
        write("snippets/a-1/js/unused.js", "");
        let path = "'./snippets/a-1/js/used.js'";
        write("module.js", &format!("import * as a from {path}; f({{ {path}: a }});"));
        write("module_bg.wasm", "\0asm");
        Module::read(folder.path()).unwrap()
    }

    #[test]
    fn snippets_are_served_beside_the_glue() {
        let out = tempfile::tempdir().unwrap();
        bound("export let a;").write(out.path(), "app").unwrap();
        let read = |name| fs::read_to_string(out.path().join(name)).unwrap();
        assert_eq!(
            read("app.js"),
            "import * as a from './app.0.js'; f({ './snippets/a-1/js/used.js': a });"
        );
        assert_eq!(read("app.0.js"), "export let a;");
        assert_eq!(read("app.wasm"), "\0asm");
        assert_eq!(fs::read_dir(&out).unwrap().count(), 3);
    }

    #[test]
    fn the_digest_follows_the_content() {
        assert_eq!(bound("export let a;").digest(), bound("export let a;").digest());
        assert_ne!(bound("export let a;").digest(), bound("export let a = 1;").digest());
    }
}
