mod analysis;
mod fusion;
mod generator;
mod passes;
mod random_programs;
