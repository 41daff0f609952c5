//! Hosts agui's streams, runs and agents as an axum router.
