//! Places in a solver's order, and the permutations that lead there.

use crate::support::parallel::mapped;

/// A node's place in a solver's elimination order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Position(pub u32);

impl Position {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<Position> for u32 {
    fn from(position: Position) -> Self {
        position.0
    }
}

/// Two positions in one component.
pub(crate) type Ends = [Position; 2];

/// The inverse of a permutation.
pub(crate) fn invert(order: &[u32]) -> Vec<u32> {
    let mut place = vec![0; order.len()];
    for (index, &item) in order.iter().enumerate() {
        place[item as usize] = index as u32;
    }
    place
}

/// The `items` at each place of `order`.
pub(crate) fn permuted(items: &[u32], order: &[u32]) -> Vec<u32> {
    mapped(order, |&item| items[item as usize])
}
