//! The program as the optimizer sees it: functions of nested blocks, each over a DAG of operators.
//! Knows no analysis and no optimizer.

mod block;
mod dag;
mod external;
mod function;
mod iterations;
mod origin;
mod stall;
pub mod text;
mod verify;

pub use block::{
    Block, Control, Liveness, Loop, Merge, Parallel, Partitioner, RegionKind, Task, each_block, each_block_mut,
    written_in,
};
pub use dag::{Dag, Node, NodeId, Op};
pub use external::{External, ExternalFunction, Size};
pub use function::{Declared, Function, FunctionId, MAIN, Port, Program, VarId, Variable};
pub use iterations::Iterations;
pub use origin::Origin;
pub use stall::{Moment, Need, Stall, Turn};
pub use verify::verify;

/// Defines a number that indexes a `Vec` of one type.
macro_rules! index_type {
    ($Id:ident, $Item:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $Id(u32);

        impl $Id {
            pub const fn new(index: usize) -> $Id {
                $Id(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$Id> for Vec<$Item> {
            type Output = $Item;

            fn index(&self, id: $Id) -> &$Item {
                &self[id.index()]
            }
        }

        impl std::ops::IndexMut<$Id> for Vec<$Item> {
            fn index_mut(&mut self, id: $Id) -> &mut $Item {
                &mut self[id.index()]
            }
        }
    };
}
use index_type;
