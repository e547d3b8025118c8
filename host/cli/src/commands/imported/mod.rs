//! Hooks that were imported from an agent's settings.

pub(super) mod moving;
mod restore;

pub(super) use restore::restore;
