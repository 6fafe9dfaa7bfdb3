mod admission;
mod bypass;
mod closed;
mod fixtures;
mod memory;
mod replay;
