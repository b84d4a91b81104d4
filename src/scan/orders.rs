//! The orders that a scan looks for.

use std::fmt;
use std::ops::{RangeFrom, RangeInclusive};
use std::str::FromStr;

/// One order, a range, or every order from one up.
///
/// ```
/// use loshu::scan::Orders;
///
/// assert_eq!("3..8".parse::<Orders>()?, Orders::from(3..=8));
/// assert_eq!("3..".parse::<Orders>()?, Orders::from(3..));
/// # Ok::<(), loshu::scan::OrdersError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders {
    least: usize,
    greatest: usize,
}

/// Orders that are not a range of positive numbers.
#[derive(Debug, thiserror::Error)]
#[error("orders start at 1 and are written 4, 3..8 (inclusive, the least first) or 3..")]
pub struct OrdersError;

impl Orders {
    /// The orders, which end at `usize::MAX` if the range is open.
    pub fn range(self) -> RangeInclusive<usize> {
        self.least..=self.greatest
    }

    pub(super) fn checked(self) -> Result<Self, OrdersError> {
        if (1..=self.greatest).contains(&self.least) {
            Ok(self)
        } else {
            Err(OrdersError)
        }
    }
}

impl From<usize> for Orders {
    fn from(order: usize) -> Self {
        Self {
            least: order,
            greatest: order,
        }
    }
}

impl From<RangeInclusive<usize>> for Orders {
    fn from(range: RangeInclusive<usize>) -> Self {
        Self {
            least: *range.start(),
            greatest: *range.end(),
        }
    }
}

impl From<RangeFrom<usize>> for Orders {
    fn from(range: RangeFrom<usize>) -> Self {
        Self {
            least: range.start,
            greatest: usize::MAX,
        }
    }
}

impl FromStr for Orders {
    type Err = OrdersError;

    fn from_str(text: &str) -> Result<Self, OrdersError> {
        let number = |text: &str| text.trim().parse::<usize>().map_err(|_| OrdersError);
        match text.split_once("..") {
            None => Self::from(number(text)?),
            Some((least, "")) => Self::from(number(least)?..),
            Some((least, greatest)) => {
                Self::from(number(least)?..=number(greatest.trim_start_matches('='))?)
            }
        }
        .checked()
    }
}

impl fmt::Display for Orders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.greatest {
            greatest if greatest == self.least => write!(f, "{greatest}"),
            usize::MAX => write!(f, "{}..", self.least),
            greatest => write!(f, "{}..{greatest}", self.least),
        }
    }
}
