//! The steps of bundling that need large libraries. The `agui-bundle` library runs this.

mod links;
mod names;
mod order;
mod panics;
mod split;

use std::{env, fs, io::Read, path::Path};

use anyhow::{Result, bail};
use flate2::{Compression, read::GzEncoder};
use walrus::Module;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.as_slice() {
        [step, wasm, out, options @ ..] if step == "bind" => bind(wasm, out.as_ref(), options),
        [step, wasm] if step == "arrange" => order::arrange(wasm),
        [step, files @ ..] if step == "compress" => {
            files.iter().try_for_each(|file| compress(file))
        }
        _ => {
            bail!(
                "usage: bundler bind WASM FOLDER [release] [silent] [split] | arrange WASM | compress FILE..."
            )
        }
    }
}

fn bind(wasm: &str, out: &Path, options: &[String]) -> Result<()> {
    let [release, silent, splits] =
        ["release", "silent", "split"].map(|name| options.contains(&name.into()));
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name("module").web(true)?;
    let mut output = bindgen.generate_output()?;
    if silent {
        panics::silence(output.wasm_mut());
    }
    links::remove(output.wasm_mut());
    output.emit(out)?;
    if !release && !splits {
        return Ok(());
    }

    let (core_file, glue_file) = (out.join("module_bg.wasm"), out.join("module.js"));
    let bound = fs::read(&core_file)?;
    let mut core = Module::from_buffer(&bound)?;
    if splits {
        let owners = links::owners(&fs::read(wasm)?, &|name| silent && panics::reports(name))?;
        let mut components = Module::from_buffer(&bound)?;
        split::split(&mut core, &mut components, &owners)?;
        components.emit_wasm_file(out.join("components.wasm"))?;
    }
    if release {
        fs::write(&glue_file, names::shorten(&mut core, fs::read_to_string(&glue_file)?))?;
    }
    core.emit_wasm_file(core_file)
}

fn compress(file: &str) -> Result<()> {
    const QUALITY: u32 = 11;
    const WINDOW_BITS: u32 = 22;
    let plain = fs::read(file)?;
    let (mut brotli, mut gzip) = (Vec::new(), Vec::new());
    brotli::CompressorReader::new(&*plain, 0, QUALITY, WINDOW_BITS).read_to_end(&mut brotli)?;
    GzEncoder::new(&*plain, Compression::best()).read_to_end(&mut gzip)?;
    fs::write(format!("{file}.br"), brotli)?;
    Ok(fs::write(format!("{file}.gz"), gzip)?)
}
