//! Deadlines, and waits with a bound.
