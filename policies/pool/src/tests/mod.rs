mod advice;
mod delays;
mod failures;
mod fixtures;
mod incomplete;
mod logs;
mod nodes;
mod paused;
