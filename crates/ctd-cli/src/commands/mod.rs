//! The commands, a file or folder each: its arguments, its query and its table.

mod absorb;
mod augment;
mod choice;
mod cluster;
mod convert;
mod current;
mod distance;
mod edges;
mod embed;
mod given;
mod index;
mod info;
mod nearest;
mod nodes;
mod ranking;
mod recommend;
mod solve;
mod sparsify;
mod spectrum;
mod walk;

use crate::failure::Result;

macro_rules! commands {
    ($($name:ident::$arguments:ident,)+) => {
        /// A command, by its name.
        #[derive(clap::Subcommand)]
        pub enum Named {
            $($arguments($name::$arguments),)+
        }

        impl Named {
            pub fn execute(&self) -> Result<()> {
                match self {
                    $(Self::$arguments(own) => crate::command::execute(stringify!($name), own, &own.common),)+
                }
            }
        }
    };
}

commands! {
    info::Info,
    distance::Distance,
    nodes::Nodes,
    edges::Edges,
    nearest::Nearest,
    recommend::Recommend,
    spectrum::Spectrum,
    embed::Embed,
    cluster::Cluster,
    walk::Walk,
    solve::Solve,
    absorb::Absorb,
    current::Current,
    augment::Augment,
    sparsify::Sparsify,
    convert::Convert,
    index::Index,
}
