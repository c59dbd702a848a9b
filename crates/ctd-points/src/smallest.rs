//! The k smallest of all keys offered.

use ctd_core::Node;

/// A point or node, and its key, such as a squared distance.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct Neighbour {
    /// Smaller is nearer.
    pub key: f64,
    /// Of equal keys, the lower id is nearer.
    pub id: Node,
}

impl Neighbour {
    /// Fills a place until a real one takes it.
    pub(crate) const NONE: Self = Self { key: f64::INFINITY, id: Node::MAX };

    /// Orders by key, then by id. A float's bits sort as it does, once those of a negative one are reversed.
    #[inline(always)]
    pub(crate) fn rank(self) -> i128 {
        let bits = self.key.to_bits() as i64;
        i128::from(bits ^ (bits >> 63 & i64::MAX)) << 64 | i128::from(self.id)
    }
}

/// The nearest few of those offered, in whatever order they come: a binary heap with the farthest on top.
#[derive(Clone, Debug)]
pub struct Smallest<H = Vec<Neighbour>>(H);

impl Smallest {
    /// Room for `k`, which must be at least 1.
    pub fn new(k: usize) -> Self {
        Self(vec![Neighbour::NONE; k])
    }

    /// An empty one with the same reach, for offers that will be passed on to this one.
    pub fn continued(&self) -> Self {
        Self(vec![Neighbour { key: self.reach(), ..Neighbour::NONE }; self.0.len()])
    }

    /// What it holds, in no order.
    pub fn items(&self) -> impl Iterator<Item = Neighbour> {
        self.0.iter().copied().filter(|neighbour| neighbour.id != Node::MAX)
    }
}

impl<H: AsRef<[Neighbour]> + AsMut<[Neighbour]>> Smallest<H> {
    /// The key beyond which an offer is useless.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        self.0.as_ref()[0].key
    }

    /// Puts `candidate` in place of the farthest, if it is nearer.
    #[inline(always)]
    pub fn offer(&mut self, candidate: Neighbour) {
        let heap = self.0.as_mut();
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

/// A heap of k for each of a run of points.
pub(crate) struct Heaps<'a> {
    heaps: &'a mut [Neighbour],
    k: usize,
}

impl<'a> Heaps<'a> {
    pub fn new(heaps: &'a mut [Neighbour], k: usize) -> Self {
        Self { heaps, k }
    }

    /// Detaches the heaps of the first `points` points.
    pub fn split_off(&mut self, points: usize) -> Self {
        let heaps = self.heaps.split_off_mut(..points * self.k).expect("every point has a heap");
        Self { heaps, k: self.k }
    }

    #[inline(always)]
    pub fn reach(&self, point: usize) -> f64 {
        self.heaps[point * self.k].key
    }

    #[inline(always)]
    pub fn offer(&mut self, point: usize, candidate: Neighbour) {
        Smallest(&mut self.heaps[point * self.k..][..self.k]).offer(candidate);
    }
}
