//! Cuts the built-in components out of a module, into a second one that shares its memory.
//!
//! Instantiating the second, with the first's exports as `core`, fills in the data and the table
//! slots that the first has left blank. No function of the first calls one of the second directly.

use std::collections::HashSet;

use anyhow::{Context, Result};
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId,
    FunctionKind, GlobalKind, ImportedFunction, Module,
    ir::{Value, Visitor, dfs_in_order},
    passes::gc,
};

use crate::links::{Owner, Owners};

const CORE: &str = "core";

/// Takes two readings of the same bytes, whose items are thus in the same order, and leaves each
/// with its part.
pub fn split(core: &mut Module, components: &mut Module, owners: &Owners) -> Result<()> {
    blank(core, owners)?;
    keep_only_components(components, owners)?;

    let exported = core.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(function) => Some(function),
        _ => None,
    });
    let roots = exported.chain(core.start).chain(in_table(core)).collect();
    let in_core = called_from(core, roots, &|_| true);
    let in_core: HashSet<_> = in_core.iter().map(FunctionId::index).collect();
    let is_own = |function: FunctionId| {
        !in_core.contains(&function.index())
            && matches!(components.funcs.get(function).kind, FunctionKind::Local(_))
    };
    let used = called_from(components, in_table(components).collect(), &is_own);
    let functions = core.funcs.iter().zip(components.funcs.iter());
    let functions = functions.map(|(ours, theirs)| (ours.id(), theirs.id()));
    let shared: Vec<_> = functions.filter(|(_, it)| used.contains(it) && !is_own(*it)).collect();

    share(core, components, &shared);
    gc::run(core);
    gc::run(components);
    Ok(())
}

/// Zeroes the data that is not the core's, and fills such slots with a function that traps.
fn blank(core: &mut Module, owners: &Owners) -> Result<()> {
    let is_foreign = |owner: &Owner| matches!(owner, Owner::Nobody | Owner::Components);
    let mut trap = FunctionBuilder::new(&mut core.types, &[], &[]);
    trap.func_body().unreachable();
    let trap = trap.finish(Vec::new(), &mut core.funcs);
    for element in core.elements.iter_mut() {
        if let (ElementKind::Active { offset, .. }, ElementItems::Functions(functions)) =
            (&element.kind, &mut element.items)
        {
            let slots = functions.iter_mut().zip(owners.slots.iter().skip(constant(offset)?));
            slots.filter(|(_, owner)| is_foreign(owner)).for_each(|(slot, _)| *slot = trap);
        }
    }
    for id in core.data.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        let segment = core.data.get_mut(id);
        let DataKind::Active { offset, .. } = &segment.kind else { continue };
        let bytes = segment.value.iter_mut().zip(owners.memory.iter().skip(constant(offset)?));
        bytes.filter(|(_, owner)| is_foreign(owner)).for_each(|(byte, _)| *byte = 0);
    }
    Ok(())
}

/// Leaves the module with no exports, and with segments for what the components own alone.
fn keep_only_components(module: &mut Module, owners: &Owners) -> Result<()> {
    module.start = None;
    for id in module.exports.iter().map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(id);
    }
    let at = |place: usize| ConstExpr::Value(Value::I32(place as i32));
    for id in module.elements.iter().map(|element| element.id()).collect::<Vec<_>>() {
        let element = module.elements.get(id);
        if let (ElementKind::Active { table, offset }, ElementItems::Functions(functions)) =
            (element.kind.clone(), element.items.clone())
        {
            module.tables.get_mut(table).elem_segments.remove(&id);
            for (slot, run) in runs(&functions, constant(&offset)?, &owners.slots) {
                let kind = ElementKind::Active { table, offset: at(slot) };
                module.elements.add(kind, ElementItems::Functions(run));
            }
        }
        module.elements.delete(id);
    }
    for id in module.data.iter().map(|segment| segment.id()).collect::<Vec<_>>() {
        let segment = module.data.get(id);
        let DataKind::Active { memory, offset } = &segment.kind else { continue };
        let (memory, found) = (*memory, runs(&segment.value, constant(offset)?, &owners.memory));
        module.memories.get_mut(memory).data_segments.remove(&id);
        module.data.delete(id);
        for (address, run) in found {
            module.data.add(DataKind::Active { memory, offset: at(address) }, run);
        }
    }
    Ok(())
}

/// The stretches of `items`, which start at `base`, that the components own, each with its place.
fn runs<T: Copy>(items: &[T], base: usize, owners: &[Owner]) -> Vec<(usize, Vec<T>)> {
    let owned: Vec<_> = (base..).zip(items).zip(owners.iter().skip(base)).collect();
    let stretches = owned.split(|(_, owner)| matches!(owner, Owner::Core | Owner::Nobody));
    stretches
        .filter(|stretch| stretch.iter().any(|(_, owner)| **owner == Owner::Components))
        .map(|stretch| (stretch[0].0.0, stretch.iter().map(|((_, item), _)| **item).collect()))
        .collect()
}

fn in_table(module: &Module) -> impl Iterator<Item = FunctionId> {
    let lists = module.elements.iter().filter_map(|element| match &element.items {
        ElementItems::Functions(functions) => Some(functions),
        ElementItems::Expressions(..) => None,
    });
    lists.flatten().copied()
}

/// `roots` and all that they call by name, looking only into the functions that pass `is_open`.
fn called_from(
    module: &Module,
    roots: Vec<FunctionId>,
    is_open: &dyn Fn(FunctionId) -> bool,
) -> HashSet<FunctionId> {
    struct Waiting(Vec<FunctionId>);
    impl Visitor<'_> for Waiting {
        fn visit_function_id(&mut self, function: &FunctionId) {
            self.0.push(*function);
        }
    }
    let (mut waiting, mut found) = (Waiting(roots), HashSet::new());
    while let Some(function) = waiting.0.pop() {
        if found.insert(function)
            && is_open(function)
            && let FunctionKind::Local(code) = &module.funcs.get(function).kind
        {
            dfs_in_order(&mut waiting, code, code.entry_block());
        }
    }
    found
}

/// Has the components import these functions, and the memory, tables and globals, from the core.
fn share(core: &mut Module, components: &mut Module, functions: &[(FunctionId, FunctionId)]) {
    for id in components.imports.iter().map(|import| import.id()).collect::<Vec<_>>() {
        components.imports.delete(id);
    }
    let Module { exports, memories, tables, globals, .. } = core;
    let mut names = (0..).map(|number: usize| number.to_string());
    let mut export = |item: ExportItem| {
        let name = names.next().unwrap_or_default();
        exports.add(&name, item);
        name
    };
    let imports = &mut components.imports;
    for (ours, theirs) in functions {
        let import = imports.add(CORE, &export((*ours).into()), *theirs);
        let function = components.funcs.get_mut(*theirs);
        function.kind = FunctionKind::Import(ImportedFunction { import, ty: function.ty() });
    }
    for (ours, theirs) in memories.iter().zip(components.memories.iter_mut()) {
        theirs.import = Some(imports.add(CORE, &export(ours.id().into()), theirs.id()));
    }
    for (ours, theirs) in tables.iter().zip(components.tables.iter_mut()) {
        theirs.import = Some(imports.add(CORE, &export(ours.id().into()), theirs.id()));
    }
    let theirs: Vec<_> = components.globals.iter().map(|global| global.id()).collect();
    for (ours, theirs) in globals.iter().zip(theirs) {
        let import = imports.add(CORE, &export(ours.id().into()), theirs);
        components.globals.get_mut(theirs).kind = GlobalKind::Import(import);
    }
}

fn constant(expression: &ConstExpr) -> Result<usize> {
    let value = match expression {
        ConstExpr::Value(Value::I32(value)) => Some(*value as usize),
        _ => None,
    };
    value.context("a segment has no fixed place")
}
