//! Orders functions so that like ones are neighbours, which a compressor makes use of.

use std::{collections::HashMap, fs};

use anyhow::Result;
use walrus::ModuleConfig;
use wasmparser::{Parser, Payload, TypeRef};

/// Functions are compared by their runs of this many bytes.
const RUN: usize = 3;
/// A run that more functions have says nothing about any.
const COMMON: usize = 1_000;
/// How much less a function draws others with each one that is placed after it.
const FADING: f32 = 0.8;

/// Rewrites a file in that order. A release has no use for its names.
pub fn arrange(file: &str) -> Result<()> {
    let wasm = fs::read(file)?;
    let (places, mut config) = (places(&wasm)?, ModuleConfig::new());
    config.generate_name_section(false).generate_producers_section(false);
    config.function_order(move |_, functions| {
        functions.sort_by_key(|function| places[function.id().index()]);
    });
    config.parse(&wasm)?.emit_wasm_file(file)
}

/// For each function's index, its place in the new order.
fn places(wasm: &[u8]) -> Result<Vec<usize>> {
    let mut runs: Vec<Vec<&[u8]>> = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    runs.extend(matches!(import?.ty, TypeRef::Func(_)).then(Vec::new));
                }
            }
            Payload::CodeSectionEntry(body) => {
                let mut own: Vec<_> = body.as_bytes().windows(RUN).collect();
                own.sort_unstable();
                own.dedup();
                runs.push(own);
            }
            _ => {}
        }
    }
    let mut holders = HashMap::<_, Vec<_>>::new();
    for (function, own) in runs.iter().enumerate() {
        own.iter().for_each(|run| holders.entry(*run).or_default().push(function));
    }

    let (mut places, mut pull) = (vec![0; runs.len()], vec![0.0_f32; runs.len()]);
    // A long function has more in common with any other.
    let weights: Vec<_> = runs.iter().map(|own| (own.len() as f32 + 8.0).powf(0.8)).collect();
    let mut left: Vec<_> = (0..runs.len()).collect();
    for place in 0..runs.len() {
        let share = |at: &usize| pull[left[*at]] / weights[left[*at]];
        let best = (0..left.len()).max_by(|one, other| share(one).total_cmp(&share(other)));
        let function = left.swap_remove(best.unwrap_or_default());
        places[function] = place;
        pull.iter_mut().for_each(|it| *it *= FADING);
        for others in runs[function].iter().map(|run| &holders[run]).filter(|it| it.len() < COMMON)
        {
            let weight = (others.len() as f32).sqrt().recip();
            others.iter().for_each(|other| pull[*other] += weight);
        }
    }
    Ok(places)
}
