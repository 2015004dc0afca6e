//! A tree of cell-wise operators as one loop, which keeps the values in between in registers.

use super::{Idioms, Kernel, at};
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::data::kernels::chunks::CHUNK_WORK;
use crate::data::kernels::formula::{Formula, Input};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_encoder::{BlockType, InstructionSink};

/// Over this many operators on a cell, a kernel saves about the time that the browser takes to compile it.
const WORTHWHILE_STEPS: u64 = 1 << 24;
const MAX_KNOWN: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Scalar,
    Cells,
    Row,
    Column,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Word {
    Operand(u32),
    Unary(UnaryOp),
    Binary(BinaryOp),
    Square,
    /// Turns a negative zero into zero. The single operators all do, but only a divisor and the result can tell.
    Normalize,
}

/// All that the code depends on.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Recipe {
    postfix: Vec<Word>,
    operands: Vec<Kind>,
}

#[derive(Clone)]
pub struct Generated(Rc<(Kernel, Vec<Kind>)>);

thread_local! {
    /// The steps that each recipe has had, and its code once those are enough.
    static KNOWN: RefCell<FxHashMap<Recipe, (u64, Option<Generated>)>> = RefCell::default();
}

fn kind(input: &Input<'_>) -> Kind {
    match input {
        Input::Scalar(_) => Kind::Scalar,
        Input::Cells(..) => Kind::Cells,
        Input::Row(_) => Kind::Row,
        Input::Column(..) => Kind::Column,
    }
}

impl Generated {
    /// The code for as much of the formula's top as SIMD can do, and the operands that are left for it to take.
    #[inline(never)]
    pub fn new<'f>(formula: &'f Formula, inputs: &[Input<'_>], cells: usize) -> Option<(Generated, Vec<&'f Formula>)> {
        let (mut recipe, mut operands) = (Recipe::default(), Vec::new());
        recipe.add(formula, inputs, &mut operands);
        let operators = recipe.postfix.iter().filter(|word| !matches!(word, Word::Operand(_) | Word::Normalize));
        let steps = Some(operators.count()).filter(|&steps| steps > 0)?;
        recipe.postfix.push(Word::Normalize);
        KNOWN.with_borrow_mut(|known| {
            if !known.contains_key(&recipe) {
                if known.len() == MAX_KNOWN {
                    known.clear();
                }
                known.insert(recipe.clone(), (0, None));
            }
            let (seen, code) = known.get_mut(&recipe)?;
            // This is called for each chunk of a large operation.
            *seen += cells.min(CHUNK_WORK) as u64 * steps as u64;
            if code.is_none() && *seen + cells as u64 * steps as u64 >= WORTHWHILE_STEPS {
                *code = Some(Generated(Rc::new((recipe.load()?, recipe.operands))));
            }
            Some((code.clone()?, operands))
        })
    }

    /// Computes the cells from the one at `start` on.
    pub fn fill(&self, operands: &[Input<'_>], mut start: usize, mut out: &mut [f64]) {
        let (kernel, kinds) = &*self.0;
        assert!(operands.iter().map(kind).eq(kinds.iter().copied()));
        let cols = operands.iter().fold(usize::MAX, |cols, operand| match operand {
            Input::Row(cells) => cells.len(),
            Input::Column(_, cols) => *cols,
            _ => cols,
        });
        // The kernel takes whole rows, or a part of one.
        while !out.is_empty() {
            let (row, col) = (start / cols, start % cols);
            let width = out.len().min(cols - col);
            let rows = if width == cols { out.len() / cols } else { 1 };
            let part = out.split_off_mut(..rows * width).expect("it is no longer than the whole");
            let mut arguments =
                SmallVec::<[usize; 12]>::from_slice(&[part.as_mut_ptr().expose_provenance(), rows, 8 * width]);
            arguments.extend(operands.iter().map(|operand| {
                let read = match operand {
                    Input::Scalar(value) => std::slice::from_ref(value),
                    Input::Cells(cells, first) => &cells[start - first..][..rows * width],
                    Input::Row(cells) => &cells[col..][..width],
                    Input::Column(cells, _) => &cells[row..][..rows],
                };
                read.as_ptr().expose_provenance()
            }));
            // SAFETY: the operands are of the kinds that it was written for, and it touches only the slices above.
            unsafe { kernel.call(&arguments) };
            start += rows * width;
        }
    }
}

// The locals. The operands' addresses follow, then two spare vectors, then the operands' values.
const OUT: u32 = 1;
const ROWS: u32 = 2;
const ROW_BYTES: u32 = 3;
const OFFSET: u32 = 4;
const ADDRESSES: u32 = 5;

impl Recipe {
    fn add<'f>(&mut self, formula: &'f Formula, inputs: &[Input<'_>], operands: &mut Vec<&'f Formula>) {
        let is_two =
            |formula: &Formula| matches!(formula, Formula::Input(at) if matches!(inputs[*at], Input::Scalar(2.0)));
        let word = match formula {
            Formula::Unary(op, inner) if unary(*op).is_some() => {
                self.add(inner, inputs, operands);
                Word::Unary(*op)
            }
            Formula::Binary(BinaryOp::Power, both) if is_two(&both[1]) => {
                self.add(&both[0], inputs, operands);
                Word::Square
            }
            Formula::Binary(op, both) if binary(*op).is_some() => {
                both.iter().for_each(|inner| self.add(inner, inputs, operands));
                let is_computed = !matches!(self.postfix.last(), Some(Word::Operand(_)));
                self.postfix.extend((*op == BinaryOp::Divide && is_computed).then_some(Word::Normalize));
                Word::Binary(*op)
            }
            _ => {
                let same =
                    |other: &&Formula| matches!((formula, other), (Formula::Input(a), Formula::Input(b)) if a == b);
                Word::Operand(operands.iter().position(same).unwrap_or_else(|| {
                    self.operands.push(if let Formula::Input(at) = formula { kind(&inputs[*at]) } else { Kind::Cells });
                    operands.push(formula);
                    operands.len() - 1
                }) as u32)
            }
        };
        self.postfix.push(word);
    }

    #[inline(never)]
    fn load(&self) -> Option<Kernel> {
        let count = self.operands.len() as u32;
        let (spare, values) = (ADDRESSES + count, ADDRESSES + count + 2);
        let those = |kinds: &'static [Kind]| (0..count).filter(|&own| kinds.contains(&self.operands[own as usize]));
        let splat = |code: &mut InstructionSink<'_>, own: u32| {
            code.local_get(ADDRESSES + own).v128_load64_splat(at(0)).local_set(values + own);
        };
        let pair = |code: &mut InstructionSink<'_>, both: bool| {
            for own in those(&[Kind::Cells, Kind::Row]) {
                code.local_get(ADDRESSES + own).local_get(OFFSET).i32_add().load_lanes(0, both).local_set(values + own);
            }
            code.local_get(OUT).local_get(OFFSET).i32_add();
            for word in &self.postfix {
                match *word {
                    Word::Operand(own) => code.local_get(values + own),
                    Word::Square => code.local_tee(spare).local_get(spare).f64x2_mul(),
                    Word::Normalize => code.constant(0.0).f64x2_add(),
                    Word::Unary(op) => unary(op).expect("it was looked up")(code, spare),
                    Word::Binary(op) => binary(op).expect("it was looked up")(code, spare),
                };
            }
            code.store_lanes(0, both);
        };
        Kernel::load(ADDRESSES - 1 + count, 2 + count, |code| {
            for (position, local) in (0..).zip([OUT, ROWS, ROW_BYTES].into_iter().chain(ADDRESSES..ADDRESSES + count)) {
                code.argument(position).local_set(local);
            }
            those(&[Kind::Scalar]).for_each(|own| splat(code, own));
            code.loop_(BlockType::Empty).i32_const(0).local_set(OFFSET);
            those(&[Kind::Column]).for_each(|own| splat(code, own));

            code.local_get(ROW_BYTES).i32_const(-16).i32_and().if_(BlockType::Empty).loop_(BlockType::Empty);
            pair(code, true);
            code.i32_const(16).add_to(OFFSET);
            code.local_get(OFFSET).local_get(ROW_BYTES).i32_const(-16).i32_and().i32_ne().br_if(0).end().end();
            code.local_get(ROW_BYTES).i32_const(8).i32_and().if_(BlockType::Empty);
            pair(code, false);
            code.end();

            those(&[Kind::Column]).for_each(|own| _ = code.i32_const(8).add_to(ADDRESSES + own));
            those(&[Kind::Cells]).for_each(|own| _ = code.local_get(ROW_BYTES).add_to(ADDRESSES + own));
            code.local_get(ROW_BYTES).add_to(OUT).count_down(ROWS);
        })
    }
}

/// Replaces the operands on the stack by the result. It may use the given local and the next.
type Writer = for<'a, 'b> fn(&'a mut InstructionSink<'b>, u32) -> &'a mut InstructionSink<'b>;

/// From a comparison's mask to 1 or 0.
fn truth<'a, 'b>(code: &'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b> {
    code.constant(1.0).v128_and()
}

fn nonzero_masks<'a, 'b>(code: &'a mut InstructionSink<'b>, spare: u32) -> &'a mut InstructionSink<'b> {
    code.constant(0.0).f64x2_ne().local_set(spare).constant(0.0).f64x2_ne().local_get(spare)
}

/// These follow the formulas of `arithmetic.rs`.
fn unary(op: UnaryOp) -> Option<Writer> {
    Some(match op {
        UnaryOp::Negate => |code, _| code.f64x2_neg(),
        UnaryOp::Abs => |code, _| code.f64x2_abs(),
        UnaryOp::Floor => |code, _| code.f64x2_floor(),
        UnaryOp::Ceil => |code, _| code.f64x2_ceil(),
        UnaryOp::Sqrt => |code, _| code.f64x2_sqrt(),
        UnaryOp::Not => |code, _| truth(code.constant(0.0).f64x2_eq()),
        UnaryOp::IsNan => |code, x| truth(code.local_tee(x).local_get(x).f64x2_ne()),
        UnaryOp::IsInfinite => |code, _| truth(code.f64x2_abs().constant(f64::INFINITY).f64x2_eq()),
        UnaryOp::Sign => |code, x| {
            truth(code.local_tee(x).constant(0.0).f64x2_gt());
            truth(code.local_get(x).constant(0.0).f64x2_lt()).f64x2_sub()
        },
        UnaryOp::Round => |code, x| {
            code.local_tee(x).f64x2_floor().local_tee(x + 1);
            truth(code.local_get(x).local_get(x + 1).f64x2_sub().constant(0.5).f64x2_ge()).f64x2_add()
        },
        _ => return None,
    })
}

fn binary(op: BinaryOp) -> Option<Writer> {
    Some(match op {
        BinaryOp::Add => |code, _| code.f64x2_add(),
        BinaryOp::Subtract => |code, _| code.f64x2_sub(),
        BinaryOp::Multiply => |code, _| code.f64x2_mul(),
        BinaryOp::Divide => |code, _| code.f64x2_div(),
        BinaryOp::Less => |code, _| truth(code.f64x2_lt()),
        BinaryOp::LessOrEqual => |code, _| truth(code.f64x2_le()),
        BinaryOp::Greater => |code, _| truth(code.f64x2_gt()),
        BinaryOp::GreaterOrEqual => |code, _| truth(code.f64x2_ge()),
        BinaryOp::Equal => |code, _| truth(code.f64x2_eq()),
        BinaryOp::NotEqual => |code, _| truth(code.f64x2_ne()),
        BinaryOp::And => |code, spare| truth(nonzero_masks(code, spare).v128_and()),
        BinaryOp::Or => |code, spare| truth(nonzero_masks(code, spare).v128_or()),
        BinaryOp::Xor => |code, spare| truth(nonzero_masks(code, spare).v128_xor()),
        BinaryOp::Min => |code, _| code.f64x2_min(),
        BinaryOp::Max => |code, _| code.f64x2_max(),
        _ => return None,
    })
}
