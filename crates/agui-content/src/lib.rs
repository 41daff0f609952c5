//! Highlights code and typesets formulas for agui's gateway.
