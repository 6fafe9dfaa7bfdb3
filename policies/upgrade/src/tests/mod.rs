mod cluster;
mod fixtures;
mod incomplete;
mod operators;
mod stuck;
