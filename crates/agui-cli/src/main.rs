//! The agui command: a gateway for any stack.
fn main() {}
