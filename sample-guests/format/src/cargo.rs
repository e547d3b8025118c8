//! The edition of a Rust file.

const EDITIONS: [&str; 4] = ["2015", "2018", "2021", "2024"];

/// From the manifests in a file's folder and those above it, the nearest first. `None` if they do not tell.
pub(crate) fn edition(manifests: impl Iterator<Item = String>) -> Option<&'static str> {
    let manifests: Vec<toml::Table> = manifests.map(|text| text.parse().ok()).collect::<Option<_>>()?;
    let shared = || manifests.iter().find_map(|it| it.get("workspace"))?.get("package")?.get("edition")?.as_str();
    let named = match manifests.first()?.get("package").map(|package| package.get("edition")) {
        Some(None) => EDITIONS[0],
        Some(Some(toml::Value::String(own))) => own,
        _ => shared()?,
    };
    EDITIONS.into_iter().find(|edition| *edition == named)
}

#[test]
fn only_a_member_that_says_so_has_its_workspaces_edition() {
    let root = "[package]\nedition = '2018'\n[workspace.package]\nedition = '2021'";
    for (manifests, expected) in [
        (&["[package]\nedition.workspace = true", root][..], Some("2021")),
        (&["[package]\nedition = { workspace = true }"], None),
        (&["[package]\nname = 'a'", root], Some("2015")),
        (&[root], Some("2018")),
        (&[], None),
    ] {
        assert_eq!(edition(manifests.iter().map(ToString::to_string)), expected, "{manifests:?}");
    }
}
