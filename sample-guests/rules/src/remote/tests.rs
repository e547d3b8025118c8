use super::*;

#[test]
fn a_host_is_found_behind_a_login_and_before_a_port() {
    for (url, expected) in [
        ("https://A.b.example.com.:8443/x?y", Fit::Yes),
        ("http://other.org:pw@example.com", Fit::Yes),
        ("example.com/x", Fit::Yes),
        ("https://example.com@other.org/", Fit::No),
        ("https://other.org/example.com#@example.com", Fit::No),
        ("https://myexample.com", Fit::No),
        ("https://example.com.other.org", Fit::No),
        ("https://other.org\\@example.com", Fit::Maybe),
        ("https://exampl%65.com", Fit::Maybe),
        ("https://…/x", Fit::Maybe),
    ] {
        assert_eq!(host_fit(&["example.com".into()], &host(url)), expected, "{url}");
    }
}
