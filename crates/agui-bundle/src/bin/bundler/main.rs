//! The steps of bundling that need large libraries. The `agui-bundle` library runs this.

mod panics;

use std::{env, fs, io::Read};

use anyhow::{Result, bail};
use flate2::{Compression, read::GzEncoder};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.as_slice() {
        [step, wasm, out, options @ ..] if step == "bind" => bind(wasm, out, options),
        [step, files @ ..] if step == "compress" => {
            files.iter().try_for_each(|file| compress(file))
        }
        _ => {
            bail!("usage: bundler bind WASM FOLDER [release] [silent], or bundler compress FILE...")
        }
    }
}

fn bind(wasm: &str, out: &str, options: &[String]) -> Result<()> {
    let [release, silent] = ["release", "silent"].map(|name| options.contains(&name.into()));
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name("module").web(true)?;
    bindgen.remove_name_section(release).remove_producers_section(release);
    let mut output = bindgen.generate_output()?;
    if silent {
        panics::silence(output.wasm_mut());
    }
    output.emit(out)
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
