mod admission;
mod fixtures;
mod normal_form;
mod refusals;
mod rollout;
mod schedule;
mod traps;
mod unknown;
