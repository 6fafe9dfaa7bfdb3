mod advice;
mod delays;
mod failures;
mod fixtures;
mod incomplete;
mod paused;
