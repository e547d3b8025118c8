//! Keeps WASI out of a guest that would need it only to report a panic: `use no_wasi as _;`.
//!
//! The standard library's report calls three functions of the C library, which import a dozen interfaces of WASI.
//! A hook would load and link those at every event. These functions take their place.

#![cfg(target_arch = "wasm32")]
#![expect(unsafe_code, reason = "the C library's functions are replaced by name")]

use std::ffi::{c_char, c_int};
use std::ptr::null_mut;

/// A guest can open nothing, so this is its standard output or error.
#[unsafe(no_mangle)]
unsafe extern "C" fn write(_descriptor: c_int, start: *const u8, length: usize) -> isize {
    // SAFETY: `write` is given that many bytes to read, and the standard library never passes null.
    let text = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start, length) });
    hookwell_guest::log::error(text.trim());
    length.cast_signed()
}

/// A guest has no variables.
#[unsafe(no_mangle)]
extern "C" fn getenv(_name: *const c_char) -> *mut c_char {
    null_mut()
}

/// Nor a working folder.
#[unsafe(no_mangle)]
extern "C" fn getcwd(_buffer: *mut c_char, _size: usize) -> *mut c_char {
    null_mut()
}
