//! What all of a sandbox's components share.

use std::path::PathBuf;

use wasmtime::{Engine, Result, component::Linker};

use super::{
    cache::CompileCache,
    engine,
    imports::{self, HostState},
};
use crate::model::Limits;

pub(super) struct Runtime {
    pub engine: Engine,
    pub linker: Linker<HostState>,
    pub cache: CompileCache,
    pub cache_folder: Option<PathBuf>,
    pub limits: Limits,
}

impl Runtime {
    pub fn start(limits: Limits, cache_folder: Option<PathBuf>) -> Result<Self> {
        let engine = engine::start(&limits)?;
        let linker = imports::linker(&engine)?;
        let cache = CompileCache::open(cache_folder.as_deref(), &engine);
        Ok(Self { engine, linker, cache, cache_folder, limits })
    }
}
