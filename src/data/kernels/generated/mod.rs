//! Kernels that are compiled to SIMD WebAssembly during a run, on each thread that needs them.
//!
//! Each is a module of one function, which shares our memory and takes the address of its arguments.

#![allow(unsafe_code)]

pub mod formula;
pub mod rows;
pub mod tile;

use std::cell::RefCell;
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection, InstructionSink, MemArg,
    MemArgTarget, MemoryType, Module, TypeSection, ValType,
};

// Loading code takes JavaScript, so `web/loader.rs` defines these, as a program defines its allocator.
unsafe extern "Rust" {
    /// Puts the module's function in this thread's table, in the given slot or else a new one, and gives that
    /// slot. `None` if the browser refuses the module.
    safe fn hopscotch_load(module: &[u8], slot: Option<u32>) -> Option<u32>;
    safe fn hopscotch_memory_is_shared() -> bool;
}

thread_local! {
    static FREE_SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

struct Kernel {
    slot: u32,
    /// Each thread has a table of its own.
    _thread: std::marker::PhantomData<*const ()>,
}

impl Kernel {
    /// Local 0 is the address of the arguments. The integers follow it, and the vectors follow those.
    fn load(integers: u32, vectors: u32, write: impl FnOnce(&mut InstructionSink<'_>)) -> Option<Kernel> {
        let mut function = Function::new([(integers, ValType::I32), (vectors, ValType::V128)]);
        write(&mut function.instructions());
        function.instructions().end();

        let mut types = TypeSection::new();
        types.ty().function([ValType::I32], []);
        let memory = MemoryType {
            minimum: 1,
            maximum: Some(1 << 16),
            memory64: false,
            shared: hopscotch_memory_is_shared(),
            page_size_log2: None,
        };
        let mut module = Module::new();
        module
            .section(&types)
            .section(ImportSection::new().import("core", "memory", memory))
            .section(FunctionSection::new().function(0))
            .section(ExportSection::new().export("kernel", ExportKind::Func, 0))
            .section(CodeSection::new().function(&function));
        let slot = hopscotch_load(module.as_slice(), FREE_SLOTS.with_borrow_mut(Vec::pop))?;
        Some(Kernel { slot, _thread: std::marker::PhantomData })
    }

    /// Tells `write` whether to use a fused multiply-add. Some browsers refuse a module that merely holds one.
    fn load_with_fma(integers: u32, vectors: u32, write: impl Fn(&mut InstructionSink<'_>, bool)) -> Kernel {
        let with = |fused| Kernel::load(integers, vectors, |code| write(code, fused));
        with(true).or_else(|| with(false)).expect("plain SIMD is what this very code runs on")
    }

    /// # Safety
    /// The arguments must be those that the code was written for, and cover all memory that it touches.
    unsafe fn call(&self, arguments: &[usize]) {
        // SAFETY: a function pointer is a slot of the table, and this one holds a function of this type.
        let function = unsafe { std::mem::transmute::<usize, extern "C" fn(*const usize)>(self.slot as usize) };
        function(arguments.as_ptr());
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        FREE_SLOTS.with_borrow_mut(|free| free.push(self.slot));
    }
}

fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

/// The idioms that the kernels share.
trait Idioms {
    fn argument(&mut self, position: u32) -> &mut Self;
    /// Adds what is on the stack to a local.
    fn add_to(&mut self, local: u32) -> &mut Self;
    /// Adds the product of the two vectors on the stack to a local.
    fn add_product_to(&mut self, local: u32, fused: bool) -> &mut Self;
    /// Closes a loop that runs as many times as the local says.
    fn count_down(&mut self, local: u32) -> &mut Self;
    /// Two doubles, or only the first.
    fn load_lanes(&mut self, offset: u32, both: bool) -> &mut Self;
    fn store_lanes(&mut self, offset: u32, both: bool) -> &mut Self;
    fn constant(&mut self, value: f64) -> &mut Self;
}

impl Idioms for InstructionSink<'_> {
    fn argument(&mut self, position: u32) -> &mut Self {
        self.local_get(0).i32_load(at(4 * position))
    }

    fn add_to(&mut self, local: u32) -> &mut Self {
        self.local_get(local).i32_add().local_set(local)
    }

    fn add_product_to(&mut self, local: u32, fused: bool) -> &mut Self {
        match fused {
            true => self.local_get(local).f64x2_relaxed_madd().local_set(local),
            false => self.f64x2_mul().local_get(local).f64x2_add().local_set(local),
        }
    }

    fn count_down(&mut self, local: u32) -> &mut Self {
        self.local_get(local).i32_const(1).i32_sub().local_tee(local).br_if(0).end()
    }

    fn load_lanes(&mut self, offset: u32, both: bool) -> &mut Self {
        if both { self.v128_load(at(offset)) } else { self.v128_load64_zero(at(offset)) }
    }

    fn store_lanes(&mut self, offset: u32, both: bool) -> &mut Self {
        if both { self.v128_store(at(offset)) } else { self.v128_store64_lane(at(offset), 0) }
    }

    fn constant(&mut self, value: f64) -> &mut Self {
        self.v128_const(bytemuck::cast([value; 2]))
    }
}
