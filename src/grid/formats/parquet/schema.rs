//! What the columns of a file hold.

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use crate::grid::dtype::Dtype;
use crate::grid::formats::frame::{Column, Holds};

/// What the stored values of a column stand for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Binary(Dtype),
    /// Digits, of which this many follow the point.
    Decimal {
        scale: i32,
    },
}

/// One for each *leaf*: a column as it is stored, so that a structure has one for each of its fields.
pub(super) fn columns(schema: &SchemaDescriptor) -> Vec<Column> {
    let describe = |(index, leaf): (usize, &std::sync::Arc<ColumnDescriptor>)| {
        let is_list = leaf.max_rep_level() == 1 && has_one_leaf(schema.get_column_root(index));
        let holds = match meaning(leaf) {
            Ok(_) if leaf.max_rep_level() == 0 => Holds::Numbers,
            Ok(_) if is_list => Holds::Lists,
            Ok(_) => Holds::Other("nested lists"),
            Err(kind) => Holds::Words(kind),
        };
        let name = if is_list {
            leaf.path().parts()[0].clone()
        } else {
            leaf.path().string()
        };
        Column { name, holds }
    };
    schema.columns().iter().enumerate().map(describe).collect()
}

fn has_one_leaf(field: &parquet::schema::types::Type) -> bool {
    field.is_primitive() || matches!(field.get_fields(), [only] if has_one_leaf(only))
}

/// The error says what the column holds in place of numbers.
pub(super) fn meaning(leaf: &ColumnDescriptor) -> Result<Meaning, &'static str> {
    use ConvertedType::{
        DECIMAL, INT_8, INT_16, INT_32, INT_64, NONE, UINT_8, UINT_16, UINT_32, UINT_64,
    };
    let family = match (leaf.logical_type_ref(), leaf.converted_type()) {
        (Some(LogicalType::Float16), _) => {
            return Ok(Meaning::Binary(Dtype {
                family: 'f',
                size: 2,
                big_endian: false,
            }));
        }
        (Some(LogicalType::Decimal(decimal)), _) => {
            return Ok(Meaning::Decimal {
                scale: decimal.scale,
            });
        }
        (None, DECIMAL) => {
            return Ok(Meaning::Decimal {
                scale: leaf.type_scale(),
            });
        }
        (Some(LogicalType::Integer(integer)), _) if !integer.is_signed => 'u',
        (None, UINT_8 | UINT_16 | UINT_32 | UINT_64) => 'u',
        // A column of nulls has the type `Unknown`.
        (Some(LogicalType::Integer(_) | LogicalType::Unknown), _)
        | (None, NONE | INT_8 | INT_16 | INT_32 | INT_64) => 'i',
        _ if matches!(leaf.physical_type(), Type::INT32 | Type::INT64) => {
            return Err("dates or times");
        }
        _ => return Err("text"),
    };
    Ok(Meaning::Binary(match leaf.physical_type() {
        Type::BOOLEAN => Dtype::native('u', 1),
        Type::INT32 => Dtype::native(family, 4),
        Type::INT64 => Dtype::native(family, 8),
        Type::FLOAT => Dtype::native('f', 4),
        Type::DOUBLE => Dtype::native('f', 8),
        Type::INT96 => return Err("dates or times"),
        Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => return Err("text"),
    }))
}
