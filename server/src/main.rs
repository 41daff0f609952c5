//! The server of the product.
fn main() {}
