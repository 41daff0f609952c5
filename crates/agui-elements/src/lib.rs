//! The browser runtime of agui: custom elements and their connection.
