//! A line of a text table, as a [`Row`].

use super::attributes;
use crate::Fault;
use crate::table::{Row, Schema};
use crate::text::Rows;
use crate::text::numbers::Decimals;

pub(super) struct TextRow<'a, 'text> {
    rows: &'a Rows<'text>,
    decimals: &'a mut Decimals,
    /// The columns, if those after the ids are the keys of NetworkX's attributes.
    keys: Option<&'a Schema>,
}

impl<'a, 'text> TextRow<'a, 'text> {
    #[inline(always)]
    pub fn new(
        rows: &'a Rows<'text>,
        decimals: &'a mut Decimals,
        keys: Option<&'a Schema>,
    ) -> Result<Self, Fault> {
        if keys.is_some() && !matches!(rows.field(attributes::FIELD), [b'{', .., b'}']) {
            return Err(Fault::malformed("as a NetworkX edge list", "the attributes are not in braces"));
        }
        Ok(Self { rows, decimals, keys })
    }

    #[inline(always)]
    fn field(&self, column: usize) -> &'a [u8] {
        match self.keys {
            Some(schema) if column >= attributes::FIELD => {
                let key = schema.columns[column].name.as_bytes();
                attributes::value(self.rows.field(attributes::FIELD), key).unwrap_or_default()
            }
            _ => self.rows.field(column),
        }
    }
}

impl Row for TextRow<'_, '_> {
    #[inline(always)]
    fn line(&self) -> Option<u64> {
        Some(self.rows.line)
    }

    #[inline(always)]
    fn text(&mut self, column: usize) -> &[u8] {
        self.field(column)
    }

    #[inline(always)]
    fn is_blank(&self, column: usize) -> bool {
        self.field(column).is_empty()
    }

    #[inline(always)]
    fn id(&mut self, column: usize) -> Result<&[u8], Fault> {
        self.rows.required(column, "id")
    }

    #[inline(always)]
    fn number(&mut self, column: usize, what: &'static str) -> Result<f64, Fault> {
        match self.field(column) {
            [] => Err(Fault::Missing { what, column: column + 1 }),
            field => self.decimals.parse(field, self.rows.line, what),
        }
    }
}
