//! The frames, the reducer and the delivery logic of agui, free of I/O and clocks.
