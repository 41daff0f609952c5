//! `cargo xtask template`: makes a project from the packaged crates and tests it, then follows the
//! tutorial in it and tests it again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use agui_bundle::{PROFILES, Run, Workspace, command};
use agui_template::Source;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{dist, step};

pub fn check(workspace: &Workspace) -> Result<()> {
    let read = |path| fs::read_to_string(workspace.root.join(path));
    ensure!(
        read("Cargo.toml")?.ends_with(PROFILES),
        "Cargo.toml must end with the profiles of crates/agui-bundle/profiles.toml"
    );
    let packages = dist::unpacked_crates(workspace)?;
    // Outside the checkout, where neither its settings nor its npm packages can help.
    let folder = tempfile::tempdir()?;
    let project = Workspace::new(&folder.path().join("support-desk"), &workspace.target)?;
    agui_template::create(&project.root, None, &Source::Packages(packages))?;
    share_dependencies(workspace, &project.root)?;
    let test = || {
        project
            .cargo("fmt")?
            .args(["--check", "-p", "support-desk", "-p", "support-desk-app"])
            .run()?;
        project.cargo("xtask")?.arg("test").run()
    };

    step("Testing a new project");
    test()?;
    step("Testing the tutorial");
    follow(&read("docs/tutorial.md")?, &project.root)?;
    fs::write(
        project.root.join("end2end/portal.spec.js"),
        read("end2end/tutorial/portal.spec.js")?,
    )?;
    test()
}

/// Cargo reuses a compiled dependency only if its features are the same. So the project gets a
/// member, which is never built, that asks for all that this workspace asks for.
fn share_dependencies(workspace: &Workspace, project: &Path) -> Result<()> {
    let metadata = agui_xtask::metadata(workspace, &["--no-deps"])?;
    let mut tables: BTreeMap<String, (&Value, bool, BTreeSet<&str>)> = BTreeMap::new();
    for package in items(&metadata["packages"]) {
        for it in items(&package["dependencies"]) {
            let is_bundlers = package["name"] == "agui-bundle" && it["optional"] == true;
            if it["path"].is_null() && it["target"].is_null() && !is_bundlers {
                let kind = it["kind"].as_str().map_or_default(|kind| format!("{kind}-"));
                let table = tables.entry(format!("{kind}dependencies.{}", it["name"]));
                let (_, default, features) = table.or_insert((&it["req"], false, BTreeSet::new()));
                *default |= it["uses_default_features"] == true;
                features.extend(items(&it["features"]).filter_map(Value::as_str));
            }
        }
    }
    let mut manifest = "[package]\nname = \"shared\"\nedition = \"2024\"\n\
        [lib]\npath = \"lib.rs\"\ntest = false\ndoctest = false\n\
        [lints.cargo]\nunused_dependencies = \"allow\"\n"
        .to_owned();
    for (table, (version, default, features)) in tables {
        let features = json!(features);
        manifest += &format!(
            "[{table}]\nversion = {version}\ndefault-features = {default}\nfeatures = {features}\n"
        );
    }
    fs::create_dir(project.join("shared"))?;
    fs::write(project.join("shared/lib.rs"), "")?;
    fs::write(project.join("shared/Cargo.toml"), manifest)?;
    fs::write(project.join("Cargo.lock"), fs::read(workspace.root.join("Cargo.lock"))?)?;
    replace(&project.join("Cargo.toml"), "members = [", "members = [\"shared\", ")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Writes each block that follows a path and a colon to that file, or applies it if it is a diff,
/// and runs each `npm install`.
fn follow(tutorial: &str, project: &Path) -> Result<()> {
    let parts: Vec<_> = tutorial.split("```").collect();
    for [before, block] in parts.as_chunks().0 {
        let (language, code) = block.split_once('\n').context("a block has one line")?;
        let named = before.trim_end().strip_suffix("`:").and_then(|it| it.rsplit('`').next());
        match (named.map(|path| project.join(path)), language) {
            (Some(file), "diff") => code.split("@@\n").try_for_each(|hunk| apply(&file, hunk))?,
            (Some(file), _) => {
                fs::create_dir_all(file.parent().unwrap_or(project))?;
                fs::write(file, code)?;
            }
            (None, _) => {
                ensure!(["sh", "nginx"].contains(&language), "no path stands before:\n{code}");
                for arguments in code.lines().filter_map(|line| line.strip_prefix("npm install ")) {
                    let mut npm = command("npm")?;
                    npm.current_dir(project).args(["install", "--no-audit", "--no-fund"]);
                    npm.args(arguments.split(' ')).run()?;
                }
            }
        }
    }
    Ok(())
}

fn apply(file: &Path, hunk: &str) -> Result<()> {
    let without = |mark: char| -> String {
        let lines = hunk.lines().filter(|line| !line.starts_with(mark));
        lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
    };
    replace(file, &without('+'), &without('-'))
}

fn replace(file: &Path, old: &str, new: &str) -> Result<()> {
    let text = fs::read_to_string(file)?;
    ensure!(text.matches(old).count() == 1, "{} must have this once:\n{old}", file.display());
    Ok(fs::write(file, text.replace(old, new))?)
}
