//! Leptos components that render agui's slots on the server and hydrate them.
