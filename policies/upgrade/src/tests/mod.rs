mod cluster;
mod fixtures;
mod operators;
