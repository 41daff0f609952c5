//! The bundles: the elements for any page, their inspector, and the product's site.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{
    BrowserCrate, Profile, Run, Workspace,
    module::{COMPONENTS, Module},
    script,
};

const LOADER: &str = "crates/agui-elements/js/loader/classic.js";
const RUNTIME: &str = "crates/agui-elements/js/loader/runtime.js";
const INSPECTOR: &str = "crates/agui-inspector/js/entry.js";
/// Chosen by the size after brotli. Code that is inlined only because it has one caller, or merged
/// with its like or a repeat, takes fewer bytes but compresses worse.
const WASM_OPT: &str = "-Oz --flatten --rereloop -Oz --gufa -Oz -Oz \
    --one-caller-inline-max-function-size 15 --skip-pass=merge-similar-functions \
    --skip-pass=local-cse --skip-pass=simplify-locals \
    --low-memory-unused --zero-filled-memory --strip-debug --strip-producers";

impl Workspace {
    /// Fills `out` with `elements.js`, `runtime.js` and the hashed files that they load, and returns
    /// every file whose change calls for another build.
    pub fn build_elements(&self, profile: Profile, out: &Path) -> Result<Vec<PathBuf>> {
        let (loader, mut scripts) = script::classic(&self.root.join(LOADER))?;
        scripts.push(self.root.join(RUNTIME));
        let runtime = fs::read_to_string(self.root.join(RUNTIME)).context(RUNTIME)?;
        let sources = [&*loader, &runtime].concat();
        let bundle = self.bundle(BrowserCrate::ELEMENTS, profile, &sources, |module, folder| {
            let stem = format!("elements-{}", module.digest());
            for (name, source) in [("elements.js", &loader), ("runtime.js", &runtime)] {
                fs::write(folder.join(name), loading(source, &stem))?;
                if self.shrinks(profile) {
                    self.minify(&folder.join(name), &[])?;
                }
            }
            module.write(folder, &stem)
        })?;
        recreate(out)?;
        copy_tree(&bundle.folder, out)?;
        Ok([self.sources(BrowserCrate::ELEMENTS, profile)?, scripts].concat())
    }

    /// Does the same for `inspector.js`.
    pub fn build_inspector(&self, profile: Profile, out: &Path) -> Result<Vec<PathBuf>> {
        let (entry, scripts) = script::classic(&self.root.join(INSPECTOR))?;
        let bundle = self.bundle(BrowserCrate::INSPECTOR, profile, &entry, |module, folder| {
            let stem = format!("inspector-{}", module.digest());
            fs::write(folder.join("inspector.js"), loading(&entry, &stem))?;
            module.write(folder, &stem)
        })?;
        recreate(out)?;
        copy_tree(&bundle.folder, out)?;
        Ok([self.sources(BrowserCrate::INSPECTOR, profile)?, scripts].concat())
    }

    /// Fills `site` as cargo-leptos does: the files of `public`, and `pkg/STEM.js` and `pkg/STEM.wasm`.
    pub fn build_site(
        &self,
        app: BrowserCrate,
        stem: &str,
        profile: Profile,
        public: &Path,
        site: &Path,
    ) -> Result<()> {
        const TEXT: [&str; 9] = ["css", "html", "js", "json", "mjs", "svg", "txt", "wasm", "xml"];
        let bundle =
            self.bundle(app, profile, stem, |module, folder| module.write(folder, stem))?;
        recreate(site)?;
        if public.is_dir() {
            copy_tree(public, site)?;
        }
        if profile == Profile::Release {
            let bundler = self.compile_bundler()?;
            for file in WalkDir::new(site).into_iter().collect::<Result<Vec<_>, _>>()? {
                let is_text = TEXT.iter().any(|it| file.path().extension() == Some(it.as_ref()));
                if is_text && file.file_type().is_file() {
                    Command::new(&bundler).arg("compress").arg(file.path()).run()?;
                }
            }
        }
        copy_tree(&bundle.folder, &site.join("pkg"))
    }

    /// Compiles `krate`. Unless it and `other_input` are as last time, binds it and has `lay_out`
    /// write the files to serve.
    fn bundle(
        &self,
        krate: BrowserCrate,
        profile: Profile,
        other_input: &str,
        lay_out: impl FnOnce(Module, &Path) -> Result<()>,
    ) -> Result<Bundle> {
        let work = self.wasm_target().join("bundles").join(krate.package).join(profile.folder());
        let bundle = Bundle::lock(&work)?;
        let (wasm, bundler) = (self.compile(krate, profile)?, self.compile_bundler()?);
        let times = [wasm.metadata()?.modified()?, bundler.metadata()?.modified()?];
        let inputs = format!("{times:?} {} {other_input}", self.shrinks(profile));
        let stamp = work.join("inputs");
        if fs::read_to_string(&stamp).is_ok_and(|last| last == inputs) {
            return Ok(bundle);
        }
        // An interrupted run must not pass for a finished one.
        fs::write(&stamp, "")?;
        recreate(&bundle.folder)?;
        lay_out(self.bind(krate, &bundler, &wasm, profile, &work.join("bound"))?, &bundle.folder)?;
        if profile == Profile::Release {
            Command::new(&bundler).arg("compress").args(files_in(&bundle.folder)?).run()?;
        }
        fs::write(stamp, inputs)?;
        Ok(bundle)
    }

    fn bind(
        &self,
        krate: BrowserCrate,
        bundler: &Path,
        wasm: &Path,
        profile: Profile,
        out: &Path,
    ) -> Result<Module> {
        recreate(out)?;
        let options: &[&str] = match profile {
            Profile::Dev => &[],
            Profile::Release if krate.prints_panics => &["release"],
            Profile::Release => &["release", "silent"],
        };
        let split = krate.is_split().then_some("split");
        Command::new(bundler).arg("bind").args([wasm, out]).args(options).args(split).run()?;
        let is_wasm = |file: &&PathBuf| file.extension() == Some("wasm".as_ref());
        for wasm in files_in(out)?.iter().filter(is_wasm).filter(|_| profile == Profile::Release) {
            if let Some(mut wasm_opt) = self.npm_tool("wasm-opt") {
                wasm_opt
                    .args(WASM_OPT.split_whitespace())
                    .arg(wasm)
                    .arg("--output")
                    .arg(wasm)
                    .run()?;
            }
            Command::new(bundler).arg("arrange").arg(wasm).run()?;
        }
        if self.shrinks(profile) {
            self.minify(&out.join("module.js"), &["--bundle", "--format=esm"])?;
        }
        Module::read(out)
    }

    fn minify(&self, script: &Path, options: &[&str]) -> Result<()> {
        let mut esbuild = self.npm_tool("esbuild").context("esbuild is missing")?;
        esbuild.args(["--minify", "--allow-overwrite", "--log-level=warning"]).args(options);
        // wasm-bindgen names a snippet once for each function that comes from it.
        esbuild.arg("--log-override:duplicate-object-key=silent");
        esbuild.arg(script).arg(format!("--outfile={}", script.display())).run()
    }

    fn shrinks(&self, profile: Profile) -> bool {
        profile == Profile::Release && self.can_shrink()
    }
}

/// A folder of finished files, which no other build touches while this value lives.
struct Bundle {
    folder: PathBuf,
    _lock: File,
}

impl Bundle {
    fn lock(work: &Path) -> Result<Self> {
        fs::create_dir_all(work)?;
        let lock = File::create(work.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder: work.join("files"), _lock: lock })
    }
}

/// A script, with the names of the files that it loads filled in.
fn loading(script: &str, stem: &str) -> String {
    script
        .replace("__AGUI_GLUE__", &format!("{stem}.js"))
        .replace("__AGUI_WASM__", &format!("{stem}.wasm"))
        .replace("__AGUI_COMPONENTS__", &format!("{stem}.{COMPONENTS}"))
}

pub(crate) fn recreate(folder: &Path) -> Result<()> {
    if folder.exists() {
        remove(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed.with_context(|| format!("removing {}", path.display()))
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

pub(crate) fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let source = entry?.into_path();
        // Joined to an empty path, a file's name would get a slash at its end.
        let copy: PathBuf = to.join(source.strip_prefix(from)?).components().collect();
        let copied = if source.is_dir() {
            fs::create_dir_all(&copy)
        } else {
            fs::copy(source, &copy).map(drop)
        };
        copied.with_context(|| format!("writing {}", copy.display()))?;
    }
    Ok(())
}
