//! Builds, runs, tests and benchmarks this workspace.
fn main() {}
