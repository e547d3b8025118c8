//! Answers with the reason for a denial, or with nothing.

#[extism_pdk::plugin_fn]
pub fn check(command: String) -> extism_pdk::FnResult<&'static str> {
    Ok(if command.starts_with("npm publish") { "Releases are made by CI. Push a tag instead." } else { "" })
}
