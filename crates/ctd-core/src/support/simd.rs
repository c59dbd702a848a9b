//! Lanes of numbers that the compiler turns into vector instructions, chosen at run time.
//!
//! Lanes never mix and nothing is fused, so a lane's result is the same bits at any width and on
//! any instruction set.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

crate::words! {
    /// A family of vector instructions.
    pub enum InstructionSet {
        /// 512-bit vectors on x86.
        Avx512 = "avx512",
        /// 256-bit vectors on x86.
        Avx2 = "avx2",
        /// 128-bit vectors on 64-bit Arm.
        Neon = "neon",
        /// Whatever every processor of the build's architecture has.
        Portable = "portable",
    }
}

impl InstructionSet {
    /// Those that this processor has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|set| match set {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => pulp::x86::V4::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => pulp::x86::V3::is_available(),
            Self::Neon => cfg!(target_arch = "aarch64"),
            other => *other == Self::Portable,
        })
    }

    /// Runs `kernel`, which must be `#[inline(always)]`, compiled for this set.
    #[inline(always)]
    pub fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        match (self, pulp::x86::V4::try_new(), pulp::x86::V3::try_new()) {
            (Self::Avx512, Some(simd), _) => return simd.vectorize(kernel),
            (Self::Avx2, _, Some(simd)) => return simd.vectorize(kernel),
            _ => {}
        }
        // NEON is part of every 64-bit Arm target, so there the plain build already uses it.
        kernel()
    }

    /// The same for a kernel that names its vectors.
    #[doc(hidden)]
    #[inline(always)]
    pub fn dispatch<K: pulp::WithSimd>(self, kernel: K) -> K::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => pulp::x86::V3::try_new().map_or(pulp::Arch::Scalar, pulp::Arch::V3),
            Self::Portable => pulp::Arch::Scalar,
            _ => pulp::Arch::new(),
        }
        .dispatch(kernel)
    }
}

/// The fastest available, unless the environment variable `CTD_SIMD` names another available one.
impl Default for InstructionSet {
    fn default() -> Self {
        static CHOSEN: LazyLock<InstructionSet> = LazyLock::new(|| {
            let asked = std::env::var("CTD_SIMD").unwrap_or_default();
            let available = InstructionSet::available;
            (available().find(|set| set.word() == asked).or(available().next()))
                .unwrap_or(InstructionSet::Portable)
        });
        *CHOSEN
    }
}

/// `f32` or `f64`.
#[doc(hidden)]
pub trait Real:
    Pod + Send + Sync + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    const EPSILON: f64;
    /// Weights and inverse pivots are clamped to this, which leaves room for their products.
    const LARGEST: f64;
    fn of(value: f64) -> Self;
    fn get(self) -> f64;
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    const LARGEST: f64 = 1e25;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn get(self) -> f64 {
        self.into()
    }
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;
    const LARGEST: f64 = f64::MAX;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn get(self) -> f64 {
        self
    }
}

/// One node's values in `N` independent systems.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
#[doc(hidden)]
pub struct Lanes<T, const N: usize>(pub [T; N]);

impl<T: Real, const N: usize> Lanes<T, N> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self::zeroed()
    }

    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
        let mut lanes = Self::zero();
        for lane in 0..N {
            lanes.0[lane] = value(lane);
        }
        lanes
    }

    #[inline(always)]
    pub fn cast<U: Real>(self) -> Lanes<U, N> {
        Lanes::from_fn(
            #[inline(always)]
            |lane| U::of(self.0[lane].get()),
        )
    }

    /// A finished sum in f64. The barrier keeps the compiler from narrowing the loop that made it to
    /// the few lanes that one conversion takes.
    #[inline(always)]
    pub fn widen(self) -> Lanes<f64, N> {
        std::hint::black_box(self).cast()
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(T, T) -> T) -> Self {
        for lane in 0..N {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),+) => {$(
        impl<T: Real, const N: usize> $operator for Lanes<T, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, T::$method)
            }
        }
    )+};
}

lanewise!(Add add, Sub sub, Mul mul);

impl<T: Real, const N: usize> Mul<T> for Lanes<T, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        self * Self::splat(factor)
    }
}

impl<T: Real, const N: usize> AddAssign for Lanes<T, N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real, const N: usize> SubAssign for Lanes<T, N> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Starts fetching `items[index]` into the cache. Any index is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index).cast::<i8>();
    for line in 0..size_of::<T>().div_ceil(64) {
        prefetch_line(address.wrapping_add(64 * line));
    }
}

#[inline(always)]
fn prefetch_line(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint; it reads nothing and cannot fault, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same. Arm's intrinsic is not stable.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// ‖a − b‖², summed in `N` fixed lanes, which gives the same bits on any instruction set. A cache line's worth is best.
#[inline(always)]
pub fn squared_distance<T, const N: usize>(a: &[T], b: &[T]) -> T
where
    T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + std::iter::Sum,
{
    assert_eq!(a.len(), b.len());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    let mut sums = [T::default(); N];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..N {
            sums[lane] = sums[lane] + (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    sums.into_iter().sum::<T>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| (a - b) * (a - b)).sum()
}
