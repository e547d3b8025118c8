//! Path patterns in the guards' settings.
