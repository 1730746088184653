//! Moves watches to where the work is, when there are fewer of them than folders.
//!
//! A scan takes a watch only if one is free. One thread for all roots then ranks the folders, takes
//! the watches of the lowest, and gives them to the highest. So what is unwatched is cold.

pub mod balancer;
mod pace;
mod rank;
mod searches;
mod transfer;
