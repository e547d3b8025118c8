//! Tries each rule's `must-match` and `must-not-match` on the extension that applies it.

use std::path::Path;

use hookwell_agents::{ToolSpec, Tools};
use hookwell_bundled::RULES;
use hookwell_host::{Extension, Host, Limits, Place, Ruling, ToolKind, ToolRequest, Verdict};
use serde_json::{Value, json};

use crate::Result;
use crate::config::{About, Origin, Rule};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("shell", "text"),
    ToolSpec::read("read", "text"),
    ToolSpec::write("write", "text", "text"),
    ToolSpec::plain("fetch", ToolKind::Fetch),
];

/// Fails with the first example that its rule gets wrong. Branches and commits play no part. Only the compiled code of
/// `beside` is used.
pub(crate) async fn check(beside: &Host, rules: &[Rule], origin: &Origin, root: &Path) -> Result<()> {
    for rule in rules.iter().filter(|rule| !rule.examples.is_empty()) {
        let host = Host::builder("hookwell", Tools::new(TOOLS)).sharing_code_with(beside).dry_run(true).build();
        check_one(&host, rule, origin, root).await?;
    }
    Ok(())
}

async fn check_one(host: &Host, rule: &Rule, origin: &Origin, root: &Path) -> Result<()> {
    let mut setting = rule.setting.clone();
    setting.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| key != "branch" && key != "committed"));
    let mut limits = Limits::default();
    limits.time = std::time::Duration::from_secs(60);
    let extension = Extension::new(RULES.component()?).grant_wanted().limits(limits);
    host.add(extension.setting("own", Value::from(vec![setting])).setting_folder("own", root)).await?;
    for (example, must_match) in &rule.examples {
        let (text, gates) = (example.get_ref(), host.gates(Place::new(root)));
        let tool = match rule.about {
            About::Command => "shell".into(),
            About::Read => "read".into(),
            About::Write => "write".into(),
            About::Fetch => "fetch".into(),
            About::Mcp => format!("mcp__{}", text.replacen('/', "__", 1)),
        };
        let mut request = ToolRequest::new("example", tool, json!({"text": text, "url": text}));
        let matches = match rule.action {
            "approve" => gates.review(&mut request, "", false).await == Ruling::Allow,
            _ => gates.before_tool(&mut request).await != Verdict::Pass,
        };
        if matches != *must_match {
            let (does, must) = if matches { ("matches", "must not") } else { ("does not match", "must") };
            return Err(
                origin.fault(example.span(), format!("the rule `{}` {does} {text:?}, which it {must}", rule.name))
            );
        }
    }
    Ok(())
}
