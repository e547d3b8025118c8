//! The manual's example guard is the one that the tests build and run.

#[test]
fn the_example_guard_is_short_and_real() {
    let source = include_str!("../../guests/no-publish/src/lib.rs");
    let (readme, page) = (include_str!("../../../README.md"), include_str!("../../../docs/guides/extensions.md"));
    assert!(source.lines().count() <= 15);
    assert!(readme.contains(source) && page.contains(source));
    assert!(page.contains(include_str!("../../guests/no-publish/hookwell.toml")));
}
