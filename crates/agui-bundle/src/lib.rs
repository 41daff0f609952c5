//! Builds agui's WebAssembly bundles.
