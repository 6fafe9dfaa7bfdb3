mod admission;
mod behind;
mod cases;
mod fixtures;
mod memory;
mod order;
mod properties;
mod recorded;
