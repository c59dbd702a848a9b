//! The generators have the shapes they promise, whatever the thread count.

mod compare;
mod families;
mod links;
mod program;
mod ratings;
mod recommend;

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
