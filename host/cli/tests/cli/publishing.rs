//! Versions in a registry: `push`, `add` and `update`.
