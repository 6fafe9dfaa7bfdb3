//! What a change to a pool's configuration does to its Nodes.
