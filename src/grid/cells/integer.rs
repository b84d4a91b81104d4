//! The integer types that hold cells, and those that hold their sums.

use bytemuck::Pod;

mod sealed {
    /// The integer type that cells are stored in.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Kind {
        U8,
        I8,
        U16,
        I16,
        U32,
        I32,
        I64,
    }

    pub trait Stored: Sized {
        const KIND: Kind;
        fn widen(self) -> i64;
        fn narrow(value: i64) -> Option<Self>;
        /// The low bits of `value`.
        fn truncate(value: i64) -> Self;
    }
}
pub(in crate::grid) use sealed::{Kind, Stored};

/// An integer type whose slices can be scanned in place: any of up to 32 bits, or `i64`.
pub trait Integer: Pod + Ord + Stored {}

/// An unsigned type in which sums are kept modulo its size.
pub(crate) trait Lane: Pod + Ord + Default {
    /// The low bits of `value`.
    fn wrap(value: i128) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
}

macro_rules! implement {
    (Integer for $($kind:ident $type:ty),*) => {$(
        impl Integer for $type {}
        impl Stored for $type {
            const KIND: Kind = Kind::$kind;
            #[inline(always)]
            fn widen(self) -> i64 {
                self.into()
            }
            #[inline(always)]
            fn narrow(value: i64) -> Option<Self> {
                value.try_into().ok()
            }
            #[inline(always)]
            fn truncate(value: i64) -> Self {
                value as Self
            }
        }
    )*};
    (Lane for $($type:ty),*) => {$(
        impl Lane for $type {
            #[inline(always)]
            fn wrap(value: i128) -> Self {
                value as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )*};
}
implement!(Integer for U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64);
implement!(Lane for u8, u16, u32, u64, u128);

/// Evaluates `$body` with `$type` standing for the integer type that `$kind` names.
macro_rules! with_type {
    ($kind:expr, $type:ident => $body:expr) => {
        with_type!(@each $kind, $type, $body, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64)
    };
    (@each $kind:expr, $type:ident, $body:expr, $($variant:ident $integer:ty),*) => {
        match $kind {
            $(Kind::$variant => {
                type $type = $integer;
                $body
            })*
        }
    };
}
pub(in crate::grid) use with_type;

impl Kind {
    pub(crate) fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }
}
