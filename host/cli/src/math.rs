//! The two functions for which the binary would load the system's libm at every start. tokio and SQLite call them.
#![expect(unsafe_code, reason = "they take the place of C's functions of these names, and have their signatures")]

#[unsafe(no_mangle)]
extern "C" fn log(x: f64) -> f64 {
    libm::log(x)
}

#[unsafe(no_mangle)]
extern "C" fn pow(x: f64, y: f64) -> f64 {
    libm::pow(x, y)
}
