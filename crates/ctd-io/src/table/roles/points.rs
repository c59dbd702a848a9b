//! Which columns of a table of points hold the coordinates.

use crate::options::setting::COLUMNS;
use crate::table::{Content, Origin, Schema, vocabulary};
use crate::{Fault, Message, ReadOptions, message};

#[derive(Clone, Debug)]
pub(crate) struct PointRoles {
    pub columns: Vec<usize>,
    pub note: Option<Message>,
}

impl PointRoles {
    /// The columns asked for, or the one that holds lists, or else all numbers that are no labels or index.
    pub fn choose(schema: &Schema, options: &ReadOptions) -> Result<Self, Fault> {
        if let Some(names) = &options.columns {
            let columns: Vec<usize> = names.iter().map(|name| schema.find(name)).collect::<Result<_, _>>()?;
            return Self::of(columns, None);
        }
        let data = schema.data();
        let lists: Vec<usize> =
            data.iter().copied().filter(|&column| schema[column].content == Content::Lists).collect();
        if lists.len() > 1 {
            let doubt = format!("each of the columns {} may hold the points", schema.labels(lists));
            return Err(Fault::unclear(doubt, message!("pass {}", COLUMNS)));
        }
        let is_coordinate = |&column: &usize| {
            let profile = &schema[column];
            // In text, a column with a mistyped number is still one of numbers.
            let has_numbers = profile.is_numbers() || (profile.stored.is_none() && profile.has_a_number());
            match lists.first() {
                Some(&list) => column == list,
                None => {
                    has_numbers && profile.origin == Origin::Table && !vocabulary::is_label(&profile.name)
                }
            }
        };
        let (columns, others): (Vec<_>, Vec<_>) = data.into_iter().partition(is_coordinate);
        let note = (!others.is_empty())
            .then(|| message!("not taken as coordinates: {}; {} picks them", schema.labels(others), COLUMNS));
        Self::of(columns, note)
    }

    fn of(columns: Vec<usize>, note: Option<Message>) -> Result<Self, Fault> {
        if columns.is_empty() {
            Err(Fault::Empty { what: "columns of numbers" })
        } else {
            Ok(Self { columns, note })
        }
    }
}
