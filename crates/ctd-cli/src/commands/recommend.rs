//! `ctd recommend`: the best new items for each user.

use std::path::Path;

use ctd::io::{IdList, Side, Unknown};

use super::Task;
use super::nearest::Lists;
use crate::lists::Chosen;
use crate::session::Session;
use crate::{Failure, Result};

pub struct Recommend {
    pub users: Chosen,
    pub query: ctd::Nearest,
    pub unknown: Unknown,
}

impl Task for Recommend {
    fn inputs(&self) -> [Option<&Path>; 2] {
        [self.users.path(), None]
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let ids = session.ids();
        let (Some(ids), Some(users), Some(items)) =
            (ids.bare(Side::Left), ids.side(Side::Left), ids.side(Side::Right))
        else {
            return Err(Failure::usage("this index has no users and items; make it with --bipartite"));
        };
        let users = match &self.users {
            Chosen::Every => IdList::of_nodes(&ids, users),
            some => some.resolve(&ids, self.unknown, session)?,
        };
        let lists = Lists { ids: &ids, heads: ["user", "item"], sources: &users, targets: None };
        lists.rank(&self.query.clone().targets(items), session)
    }
}
