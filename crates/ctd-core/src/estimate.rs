//! A number with its error, and arithmetic that carries the error along.

use std::ops::{Add, Div, Mul, Sub};

/// A value and how far off it may be.
///
/// From an exact method the error is a bound, from a sketch a standard error. Errors add, which is
/// what exposes cancellation: a small difference of large values keeps their large errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The absolute error.
    pub error: f64,
}

impl Estimate {
    /// Stands for a value that is still to be found; it meets no tolerance.
    pub const UNKNOWN: Self = Self { value: 0.0, error: f64::INFINITY };

    /// A value without error.
    pub const fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// A value whose error is the share `relative` of it.
    pub fn rounded(value: f64, relative: f64) -> Self {
        Self { value, error: relative * value.abs() }
    }

    /// The error as a share of the value; infinite if either is not a number.
    pub fn relative_error(self) -> f64 {
        self.error_beside(self.value)
    }

    /// The error as a share of `scale`; infinite if anything is not a number.
    pub fn error_beside(self, scale: f64) -> f64 {
        let share = if self.error == 0.0 { 0.0 } else { self.error / scale.abs() };
        if share.is_nan() || self.value.is_nan() { f64::INFINITY } else { share }
    }

    /// The same with a value under zero raised to it.
    pub fn not_negative(self) -> Self {
        Self { value: self.value.max(0.0), ..self }
    }

    /// The square root, to first order in the error.
    pub fn sqrt(self) -> Self {
        Self::rounded(self.value.sqrt(), self.relative_error() / 2.0)
    }
}

impl Add for Estimate {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, error: self.error + other.error }
    }
}

impl Sub for Estimate {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Estimate {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self { value: self.value * factor, error: self.error * factor.abs() }
    }
}

impl Div for Estimate {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        Self { value, error: (self.error + value.abs() * other.error) / other.value.abs() }
    }
}

impl std::iter::Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}
