//! Holds the quick conversion of floats against the reference.

use super::batch::convert_batch;
use super::cell::{Encoding, decode_cell};
use crate::grid::cells::CellBuffer;
use crate::grid::missing::NoData;
use crate::testing::{engines, for_seeds};

/// Says whether the quick conversion took the cell. There are enough copies of it to fill vectors.
fn agrees(dtype: &str, marker: &str, cell: &[u8]) -> bool {
    let encoding = Encoding::new(
        dtype.parse().unwrap(),
        &NoData::spelt(marker.as_bytes()),
        &[],
    );
    let level = engines().last().unwrap().level();
    let mut out = CellBuffer::default();
    let is_taken = convert_batch(
        level,
        encoding.dtype,
        &encoding.nodata,
        &cell.repeat(70),
        &mut out,
    )
    .unwrap();
    if is_taken {
        let wanted = decode_cell(&encoding, cell).unwrap();
        let mut values = Vec::new();
        out.rows(1).copy_into(&mut values);
        assert_eq!(
            values,
            [wanted.unwrap_or(0); 70],
            "{dtype} {marker} {cell:?}"
        );
        assert_eq!(out.rows(1).count_missing() > 0, wanted.is_none());
    }
    is_taken
}

#[test]
fn every_half() {
    for marker in ["NA", "0.5", "1e30"] {
        for bits in 0..=u16::MAX {
            let half = half::f16::from_bits(bits).to_f64();
            let is_taken = agrees("<f2", marker, &bits.to_le_bytes());
            assert!(is_taken || !(half.is_nan() || half.fract() == 0.0));
        }
    }
}

#[test]
fn singles_and_doubles_around_each_power_of_two() {
    for_seeds(20_000, |random| {
        let near = (1u64 << random.below(34)) as f64 + random.pick(&[-1.0, -0.5, 0.0, 0.25, 1.0]);
        let any = random.next() as i32 as f64;
        let float = random.pick(&[near, -near, near, -near, any, 1e30, f64::NAN, f64::INFINITY]);
        let marker = random.pick(&["NA", "0.5", "1e30", "1e300"]);
        let is_small_integer = float.fract() == 0.0 && float.abs() < 1e9;
        assert!(agrees(">f4", marker, &(float as f32).to_be_bytes()) || !is_small_integer);
        assert!(agrees("<f8", marker, &float.to_le_bytes()) || !is_small_integer);
    });
}
