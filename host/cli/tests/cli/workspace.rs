//! The workspace, and the files that guards know of.
