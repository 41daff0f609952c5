//! The two bundles: the elements for any page, and the product's site.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{BrowserCrate, Profile, Run, Workspace, module::Module, script};

const LOADER: &str = "crates/agui-elements/js/loader/classic.js";
const RUNTIME: &str = "crates/agui-elements/js/loader/runtime.js";
/// Chosen by the size after brotli. Code that is inlined only because it has one caller, or merged
/// with its like, takes fewer bytes but compresses worse.
const WASM_OPT: &str = "--flatten --rereloop -Oz -Oz --one-caller-inline-max-function-size 40 \
    --skip-pass=merge-similar-functions --low-memory-unused --zero-filled-memory \
    --strip-debug --strip-producers";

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
                let script = source
                    .replace("__AGUI_GLUE__", &format!("{stem}.js"))
                    .replace("__AGUI_WASM__", &format!("{stem}.wasm"));
                fs::write(folder.join(name), script)?;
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

    /// Builds `target/site` as cargo-leptos lays it out: `public/`, and the product in `pkg/`.
    ///
    /// A release has hashed names, which Leptos reads from a `hash.txt` beside the server.
    pub fn build_site(&self, profile: Profile) -> Result<()> {
        let bundle = self.bundle(BrowserCrate::APP, profile, "", |module, folder| {
            let stem = match profile {
                Profile::Dev => "app".to_owned(),
                Profile::Release => format!("app.{}", module.digest()),
            };
            module.write(folder, &stem)
        })?;
        let site = self.root.join("target").join("site");
        fs::create_dir_all(&site)?;
        // A release is shipped, so it starts clean. A debug build leaves that release working.
        let is_stale = |old: &&PathBuf| profile == Profile::Release || !old.ends_with("pkg");
        files_in(&site)?.iter().filter(is_stale).try_for_each(|old| remove(old))?;
        if profile == Profile::Release {
            self.write_hash_file(&bundle.folder)?;
        }
        let public = self.root.join("public");
        if public.is_dir() {
            copy_tree(&public, &site)?;
        }
        copy_tree(&bundle.folder, &site.join("pkg"))
    }

    fn write_hash_file(&self, bundle: &Path) -> Result<()> {
        let files = files_in(bundle)?;
        let hash = files
            .iter()
            .find_map(|file| file.file_name()?.to_str()?.split('.').nth(1))
            .context("the bundle has no hashed file")?;
        let folder = self.target.join(Profile::Release.folder());
        fs::create_dir_all(&folder)?;
        Ok(fs::write(folder.join("hash.txt"), format!("js: {hash}\nwasm: {hash}\n"))?)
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
        Command::new(bundler).arg("bind").args([wasm, out]).args(options).run()?;
        if self.shrinks(profile) {
            let wasm = out.join("module_bg.wasm");
            let mut wasm_opt = self.npm_tool("wasm-opt").context("wasm-opt is missing")?;
            wasm_opt
                .args(WASM_OPT.split_whitespace())
                .arg(&wasm)
                .arg("--output")
                .arg(&wasm)
                .run()?;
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

fn recreate(folder: &Path) -> Result<()> {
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

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let source = entry?.into_path();
        let copy = to.join(source.strip_prefix(from)?);
        let copied = if source.is_dir() {
            fs::create_dir_all(&copy)
        } else {
            fs::copy(source, &copy).map(drop)
        };
        copied.with_context(|| format!("writing {}", copy.display()))?;
    }
    Ok(())
}
