//! The best neighbours found so far.

use crate::Node;

/// A point and the squared distance to it.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(super) struct Neighbour {
    pub square: f64,
    pub id: Node,
}

impl Neighbour {
    /// Fills a place until a real point takes it.
    pub const NONE: Self = Self { square: f64::INFINITY, id: Node::MAX };

    /// Orders by distance, then by id. The bits of a float that is not negative sort as it does.
    #[inline(always)]
    pub fn rank(self) -> u128 {
        u128::from(self.square.to_bits()) << 64 | u128::from(self.id)
    }
}

/// For each of a run of points, a binary heap of k neighbours with the farthest on top.
pub(super) struct Nearest<'a> {
    heaps: &'a mut [Neighbour],
    k: usize,
}

impl<'a> Nearest<'a> {
    pub fn new(heaps: &'a mut [Neighbour], k: usize) -> Self {
        Self { heaps, k }
    }

    /// Detaches the heaps of the first `points` points.
    pub fn split_off(&mut self, points: usize) -> Self {
        let heaps = self.heaps.split_off_mut(..points * self.k).expect("every point has a heap");
        Self { heaps, k: self.k }
    }

    /// The squared distance beyond which `point` has no use for a neighbour.
    #[inline(always)]
    pub fn reach(&self, point: usize) -> f64 {
        self.heaps[point * self.k].square
    }

    /// Puts `candidate` in place of the farthest neighbour of `point`, if it is nearer.
    #[inline(always)]
    pub fn offer(&mut self, point: usize, candidate: Neighbour) {
        let heap = &mut self.heaps[point * self.k..][..self.k];
        if candidate.rank() >= heap[0].rank() {
            return;
        }
        let mut hole = 0;
        while 2 * hole + 1 < heap.len() {
            let (left, right) = (2 * hole + 1, (2 * hole + 2).min(heap.len() - 1));
            let child = left + usize::from(heap[right].rank() > heap[left].rank());
            if heap[child].rank() <= candidate.rank() {
                break;
            }
            heap[hole] = heap[child];
            hole = child;
        }
        heap[hole] = candidate;
    }
}
