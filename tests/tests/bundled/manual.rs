//! The manual's example guard is the one that the tests build and run.

#[test]
fn the_example_guard_is_short_and_real() {
    let source = include_str!("../../guests/no-publish/src/lib.rs");
    assert!(source.lines().count() <= 15);
    assert!(include_str!("../../../README.md").contains(source));
}
