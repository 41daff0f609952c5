//! The manual's links, anchors and paths all lead somewhere.

#![expect(clippy::unwrap_used, reason = "a failure in a helper is the test's failure")]

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Code that starts like this names a file of this repository.
const FOLDERS: [&str; 7] =
    ["app/", "bench/", "crates/", "end2end/", "examples/", "packages/", "server/"];
/// These pages are about the project that `agui new` writes.
const ABOUT_A_PROJECT: [&str; 2] = ["template.md", "tutorial.md"];

#[derive(Default)]
struct Page {
    anchors: Vec<String>,
    links: Vec<String>,
    code: Vec<String>,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages(folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn read(path: &Path) -> Page {
    let (mut page, mut words) = (Page::default(), String::new());
    for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&words)),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.into_string())
            }
            Event::Text(text) => words += &text,
            Event::Code(code) => {
                words += &code;
                page.code.push(code.into_string());
            }
            _ => {}
        }
    }
    page
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

#[test]
fn every_link_anchor_and_path_resolves() {
    let mut broken = Vec::new();
    for path in ["", "docs", "packages/elements", "packages/python"].into_iter().flat_map(pages) {
        let page = read(&path);
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            if !target.exists()
                || !fragment.is_empty() && !read(&target).anchors.contains(&fragment.into())
            {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
        let is_path = |code: &&String| {
            FOLDERS.iter().any(|it| code.starts_with(it))
                && !code.contains([' ', '*'])
                && !code.ends_with("/dist")
        };
        let is_ours = !ABOUT_A_PROJECT.iter().any(|name| path.ends_with(name));
        let missing =
            page.code.iter().filter(is_path).filter(|it| is_ours && !root().join(it).exists());
        broken.extend(missing.map(|code| format!("{}: {code}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let links = read(&root().join("README.md")).links;
    for page in pages("docs") {
        assert!(links.iter().any(|link| page.ends_with(link)), "{} is not listed", page.display());
    }
}

#[test]
fn the_architecture_lists_every_crate_below_those_that_it_uses() {
    let text = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let row = |name: &str| {
        text.find(&format!("\n| `{name}` |")).unwrap_or_else(|| panic!("{name} has no row"))
    };
    for folder in fs::read_dir(root().join("crates")).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let (own, manifest) =
            (row(&name), fs::read_to_string(folder.path().join("Cargo.toml")).unwrap());
        let tables = manifest.split("\n[").filter(|table| !table.starts_with("dev-"));
        for line in tables.flat_map(str::lines).filter(|line| line.starts_with("agui-")) {
            let used = line.split(['.', ' ']).next().unwrap();
            assert!(row(used) < own, "{name} uses {used}, which is listed below it");
        }
    }
}
