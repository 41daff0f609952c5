//! Lists a built site, for the build script and for the server.

use std::{
    io,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

/// Each file under `root`, and its name in a URL.
pub fn files(root: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let parts = path.iter().skip(root.iter().count()).map(|part| part.to_string_lossy());
            files.push((parts.collect::<Vec<_>>().join("/"), path));
        }
    }
    Ok(files)
}
