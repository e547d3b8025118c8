//! Gives an interpreter the three functions with which the host saves and restores its memory. No interpreter could
//! do that in its own language, as it runs in that memory.

use anyhow::{Context, Result};
use wasm_encoder::{
    Alias, BlockType, CanonicalFunctionSection, CanonicalOption, CodeSection, ComponentAliasSection,
    ComponentExportKind, ComponentExportSection, ComponentSection, ComponentSectionId, ComponentTypeSection,
    ComponentValType, EntityType, ExportKind, ExportSection, Function, FunctionSection, GlobalType, ImportSection,
    InstanceSection, InstructionSink, MemArg, MemoryType, Module, ModuleArg, ModuleSection, PrimitiveValType,
    TypeSection, ValType,
};
use wasmparser::{ComponentAlias, Payload, Validator, WasmFeatures};

use crate::sections;

const FUNCTIONS: [&str; 3] = ["heap-dump", "heap-grow", "heap-restore"];
/// In wasi-libc. It closes every descriptor, none of which would mean anything to another instance.
const FORGET_FILES: &str = "__wasilibc_reset_preopens";
const PAGE_BITS: i32 = 16;

pub(super) fn add(component: &[u8]) -> Result<Vec<u8>> {
    let mut aliases = Vec::new();
    for payload in sections::top_level(component)? {
        if let Payload::ComponentAliasSection(section) = payload {
            aliases.extend(section.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
    }
    // The instance from which something of this name is taken.
    let source = |wanted: &str| {
        aliases.iter().find_map(|alias| match *alias {
            ComponentAlias::CoreInstanceExport { instance_index, name, .. }
            | ComponentAlias::InstanceExport { instance_index, name, .. } => (name == wanted).then_some(instance_index),
            ComponentAlias::Outer { .. } => None,
        })
    };
    let types = Validator::new_with_features(WasmFeatures::all()).validate_all(component)?;
    let (types, mut taken) = (types.as_ref(), ComponentAliasSection::new());

    let mut whole = if let Some(main) = source("memory") {
        let (mut whole, instance, libc) = (component.to_vec(), types.core_instance_count(), source(FORGET_FILES));
        ModuleSection(&module(libc.is_some())).append_to_component(&mut whole);
        let given = [("main", main)].into_iter().chain(libc.map(|libc| ("libc", libc)));
        let given: Vec<_> = given.map(|(name, instance)| (name, ModuleArg::Instance(instance))).collect();
        InstanceSection::new().instantiate(types.module_count(), given).append_to_component(&mut whole);
        taken.alias(Alias::CoreInstanceExport { instance: main, kind: ExportKind::Memory, name: "memory" });
        for name in FUNCTIONS.into_iter().chain(["realloc"]) {
            taken.alias(Alias::CoreInstanceExport { instance, kind: ExportKind::Func, name });
        }
        taken.append_to_component(&mut whole);
        lift(&mut whole, types.component_type_count(), types.function_count(), types.memory_count());
        whole
    } else {
        // jco wraps the real component in another.
        let mut is_first = true;
        let mut whole = sections::edited(component, |id, content| {
            let is_inner = id == u8::from(ComponentSectionId::Component) && std::mem::take(&mut is_first);
            Ok(Some(if is_inner { add(content)?.into() } else { content.into() }))
        })?;
        let instance = source("start").context("the interpreter has no memory")?;
        for name in FUNCTIONS {
            taken.alias(Alias::InstanceExport { instance, kind: ComponentExportKind::Func, name });
        }
        taken.append_to_component(&mut whole);
        whole
    };
    let mut exports = ComponentExportSection::new();
    for (index, name) in (types.component_function_count()..).zip(FUNCTIONS) {
        exports.export(name, ComponentExportKind::Func, index, None);
    }
    exports.append_to_component(&mut whole);
    Ok(whole)
}

/// Makes component functions of the module's. Each number is the first free index of its kind.
fn lift(component: &mut Vec<u8>, first_type: u32, first_function: u32, memory: u32) {
    let (mut types, bytes) = (ComponentTypeSection::new(), ComponentValType::Type(first_type));
    types.defined_type().list(PrimitiveValType::U8);
    types.function().params::<_, ComponentValType>([]).result(Some(bytes));
    types.function().params([("pages", PrimitiveValType::U32)]).result(None);
    types.function().params([("changes", bytes)]).result(None);
    types.append_to_component(component);

    let mut lifted = CanonicalFunctionSection::new();
    let options = [CanonicalOption::Memory(memory), CanonicalOption::Realloc(first_function + 3)];
    for index in 0..3 {
        lifted.lift(first_function + index, first_type + 1 + index, options);
    }
    lifted.append_to_component(component);
}

fn word(offset: u64) -> MemArg {
    MemArg { offset, align: 2, memory_index: 0 }
}

/// Returns the address of the list of the whole memory. The stack is at the start, and holds nothing between calls,
/// so it is cleared, and has room for that answer.
fn dump(code: &mut InstructionSink<'_>) {
    code.i32_const(0).i32_const(0).global_get(0).memory_fill(0);
    code.i32_const(8).memory_size(0).i32_const(PAGE_BITS).i32_shl().i32_store(word(4)).i32_const(8);
}

fn grow(code: &mut InstructionSink<'_>) {
    code.local_get(0).memory_size(0).i32_sub().memory_grow(0).drop();
}

/// Copies each change of a `Heap` to its address.
fn restore(code: &mut InstructionSink<'_>) {
    let (next, end) = (0, 1);
    code.local_get(next).local_get(end).i32_add().local_set(end);
    code.loop_(BlockType::Empty).local_get(next).local_get(end).i32_lt_u().if_(BlockType::Empty);
    code.local_get(next).i32_load(word(0)).local_get(next).i32_const(8).i32_add();
    code.local_get(next).i32_load(word(4)).memory_copy(0, 0);
    code.local_get(next).local_get(next).i32_load(word(4)).i32_add().i32_const(8).i32_add().local_set(next);
    code.br(1).end().end();
}

/// Room for the changes, in new pages that the interpreter's own allocator never hears of.
fn realloc(code: &mut InstructionSink<'_>) {
    code.local_get(3).i32_const(PAGE_BITS).i32_shr_u().i32_const(1).i32_add();
    code.memory_grow(0).i32_const(PAGE_BITS).i32_shl();
}

fn module(has_libc: bool) -> Module {
    let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
    let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    imports.import("main", "memory", memory);
    imports.import("main", "__stack_pointer", GlobalType { val_type: ValType::I32, mutable: true, shared: false });
    types.ty().function([], []);
    if has_libc {
        imports.import("libc", FORGET_FILES, EntityType::Function(0));
    }

    let (mut functions, mut exports, mut bodies) = (FunctionSection::new(), ExportSection::new(), CodeSection::new());
    type Body = fn(&mut InstructionSink<'_>);
    let shapes: [(usize, usize, Body); 4] = [(0, 1, dump), (1, 0, grow), (2, 0, restore), (4, 1, realloc)];
    for ((index, name), (takes, gives, write)) in (0..).zip(FUNCTIONS.into_iter().chain(["realloc"])).zip(shapes) {
        types.ty().function(vec![ValType::I32; takes], vec![ValType::I32; gives]);
        functions.function(index + 1);
        exports.export(name, ExportKind::Func, index + u32::from(has_libc));
        let mut body = Function::new([]);
        if index == 0 && has_libc {
            body.instructions().call(0);
        }
        write(&mut body.instructions());
        body.instructions().end();
        bodies.function(&body);
    }
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&exports).section(&bodies);
    module
}
