//! Works out, from the linker's relocations, which code and data only the built-in components use.
//!
//! agui-view reaches those through one static, the gate. What the module can reach without passing
//! the gate is the core. Addresses and table slots survive wasm-bindgen, so the answer is in those.

use std::{collections::HashSet, ops::Range};

use anyhow::{Context, Result, bail};
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, KnownCustom, Linking, Operator,
    Parser, Payload, RelocationType, SymbolInfo, TypeRef,
};

const GATE: &str = "agui_view::catalog::deferred::GATE";

/// Who needs a piece. A piece that several need goes to the greatest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Owner {
    /// It is padding.
    Unnamed,
    /// Only code that has been silenced.
    Nobody,
    Components,
    Core,
}

/// The owner of each slot of the function table, and of each address.
#[derive(Default)]
pub struct Owners {
    pub slots: Vec<Owner>,
    pub memory: Vec<Owner>,
}

struct Symbol {
    name: String,
    /// Where its code or data is in the file. It is empty for an import.
    place: Range<usize>,
}

/// A module that was linked with `--emit-relocs`.
#[derive(Default)]
struct Links {
    functions: Vec<Range<usize>>,
    /// Each data segment's address, and its place in the file.
    segments: Vec<(usize, Range<usize>)>,
    /// Each slot of the table, and its function.
    table: Vec<(usize, usize)>,
    /// Where the exported functions begin.
    exported: HashSet<usize>,
    symbols: Vec<Symbol>,
    /// Each place in the file that refers to a symbol, in order.
    references: Vec<(usize, usize)>,
}

/// Functions whose names pass `is_silent` will lose their bodies, and so need nothing.
pub fn owners(wasm: &[u8], is_silent: &dyn Fn(&str) -> bool) -> Result<Owners> {
    let links = Links::read(wasm)?;
    let gate = links.symbols.iter().position(|symbol| symbol.name == GATE);
    let gate = gate.with_context(|| format!("the module has no symbol `{GATE}` to split at"))?;

    let referred: HashSet<_> = links.references.iter().map(|(_, to)| links.start(*to)).collect();
    // The linker has kept what nothing refers to for a reason of its own.
    let is_root = |symbol: &usize| {
        links.exported.contains(&links.start(*symbol)) || !referred.contains(&links.start(*symbol))
    };
    let mut owners = vec![Owner::Nobody; links.symbols.len()];
    owners[gate] = Owner::Components;
    let roots = (0..owners.len()).filter(is_root).collect();
    links.claim(roots, Owner::Core, &mut owners, is_silent);
    links.claim(links.targets(gate).collect(), Owner::Components, &mut owners, is_silent);

    // Symbols may share their bytes.
    let mut file = vec![Owner::Unnamed; wasm.len()];
    for (symbol, owner) in links.symbols.iter().zip(owners) {
        let lesser = file[symbol.place.clone()].iter_mut().filter(|byte| **byte < owner);
        lesser.for_each(|byte| *byte = owner);
    }
    let mut found = Owners::default();
    for (slot, function) in &links.table {
        let owner = links.functions[*function].clone().next().map_or(Owner::Core, |at| file[at]);
        put(&mut found.slots, *slot, &[owner]);
    }
    for (address, place) in &links.segments {
        put(&mut found.memory, *address, &file[place.clone()]);
    }
    Ok(found)
}

/// Removes the relocations, which no longer fit a module that has been changed.
pub fn remove(module: &mut walrus::Module) {
    let sections = module.customs.iter();
    let links =
        sections.filter(|(_, it)| it.name() == "linking" || it.name().starts_with("reloc."));
    for id in links.map(|(id, _)| id).collect::<Vec<_>>() {
        module.customs.delete(id);
    }
}

fn put(all: &mut Vec<Owner>, at: usize, some: &[Owner]) {
    all.resize(all.len().max(at + some.len()), Owner::Unnamed);
    all[at..at + some.len()].copy_from_slice(some);
}

impl Links {
    fn start(&self, symbol: usize) -> usize {
        self.symbols[symbol].place.start
    }

    fn targets(&self, symbol: usize) -> impl Iterator<Item = usize> {
        let Range { start, end } = self.symbols[symbol].place;
        let first = self.references.partition_point(|(at, _)| *at < start);
        self.references[first..].iter().take_while(move |(at, _)| *at < end).map(|(_, to)| *to)
    }

    /// Gives `owner` all that `waiting` leads to and that has no owner yet.
    fn claim(
        &self,
        mut waiting: Vec<usize>,
        owner: Owner,
        owners: &mut [Owner],
        is_silent: &dyn Fn(&str) -> bool,
    ) {
        while let Some(symbol) = waiting.pop() {
            if owners[symbol] == Owner::Nobody {
                owners[symbol] = owner;
                let is_heard = !is_silent(&self.symbols[symbol].name);
                waiting.extend(self.targets(symbol).filter(|_| is_heard));
            }
        }
    }

    fn read(wasm: &[u8]) -> Result<Self> {
        let mut links = Self::default();
        let (mut exports, mut code, mut data) = (Vec::new(), 0, 0);
        let place = |part| wasm.subslice_range(part).map_or_default(Range::from);
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        let is_function = matches!(import?.ty, TypeRef::Func(_));
                        links.functions.extend(is_function.then_some(0..0));
                    }
                }
                Payload::ExportSection(all) => {
                    exports = all.into_iter().collect::<Result<_, _>>()?;
                }
                Payload::ElementSection(elements) => {
                    for element in elements {
                        let element = element?;
                        if let (
                            ElementKind::Active { offset_expr, .. },
                            ElementItems::Functions(all),
                        ) = (element.kind, element.items)
                        {
                            for (slot, function) in (constant(&offset_expr)?..).zip(all) {
                                links.table.push((slot, function? as usize));
                            }
                        }
                    }
                }
                Payload::CodeSectionStart { unchecked_range, .. } => {
                    code = unchecked_range.start as usize
                }
                Payload::CodeSectionEntry(body) => links.functions.push(place(body.as_bytes())),
                Payload::DataSection(segments) => {
                    data = segments.range().start as usize;
                    for segment in segments {
                        let segment = segment?;
                        let DataKind::Active { offset_expr, .. } = segment.kind else {
                            bail!("a module with threads cannot be split");
                        };
                        links.segments.push((constant(&offset_expr)?, place(segment.data)));
                    }
                }
                Payload::CustomSection(section) => match (section.as_known(), section.name()) {
                    (KnownCustom::Linking(linking), _) => {
                        for part in linking {
                            let Linking::SymbolTable(symbols) = part? else { continue };
                            for symbol in symbols {
                                links.symbols.push(links.symbol(symbol?));
                            }
                        }
                    }
                    (KnownCustom::Reloc(all), name @ ("reloc.CODE" | "reloc.DATA")) => {
                        let base = if name == "reloc.CODE" { code } else { data };
                        for entry in all.entries() {
                            let entry = entry?;
                            if entry.ty != RelocationType::TypeIndexLeb {
                                let at = base + entry.offset as usize;
                                links.references.push((at, entry.index as usize));
                            }
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        links.references.sort_unstable();
        let functions = exports.iter().filter(|export| export.kind == ExternalKind::Func);
        links.exported = functions.map(|it| links.functions[it.index as usize].start).collect();
        Ok(links)
    }

    fn symbol(&self, info: SymbolInfo<'_>) -> Symbol {
        let (name, place) = match info {
            SymbolInfo::Func { index, name, .. } => {
                (name, self.functions.get(index as usize).cloned())
            }
            SymbolInfo::Data { name, symbol: Some(data), .. } => {
                // Data that starts as zeros is not in the file, and the linker's own marks lie past it.
                let place = self.segments.get(data.index as usize).and_then(|(_, segment)| {
                    let start = segment.start + data.offset as usize;
                    Some(start..start + data.size as usize).filter(|it| it.end <= segment.end)
                });
                (Some(name), place)
            }
            _ => (None, None),
        };
        let name = format!("{:#}", rustc_demangle::demangle(name.unwrap_or_default()));
        Symbol { name, place: place.unwrap_or_default() }
    }
}

fn constant(expression: &ConstExpr<'_>) -> Result<usize> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value as usize),
        _ => bail!("a segment has no fixed place"),
    }
}
