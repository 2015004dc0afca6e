mod analysis;
mod generator;
mod passes;
mod random_programs;
