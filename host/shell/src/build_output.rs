//! The names of build output and package folders.

use crate::word::is_in;

/// No one keeps their own work under these names.
const SURE: &str = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv \
    .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .angular .dart_tool .pnpm-store .zig-cache .stack-work \
    .terraform .DS_Store .eslintcache";
/// These may be folders of sources too.
const LIKELY: &str = "build _build dist dist-newstyle out .output target coverage .coverage .nyc_output htmlcov \
    _site .cache .build venv vendor Pods DerivedData deps zig-out storybook-static playwright-report test-results";

/// Whether only a tool makes something of this name.
pub fn is_sure(name: &str) -> bool {
    is_in(name, SURE)
}

/// Whether it is a usual name for build output, which a folder of sources may have too.
pub fn is_likely(name: &str) -> bool {
    is_in(name, LIKELY)
}
