//! A JSON Schema, checked here whatever the provider promises.

use std::sync::Arc;

use serde_json::Value;

use crate::fault::{Reason, Result};

/// Validation recurses once for each reference in a chain.
const STACK: usize = 256 << 20;

/// The shape that structured output must have.
#[derive(Clone)]
pub struct Schema {
    /// What the runner is sent.
    pub(crate) json: Value,
    validate: Arc<Validate>,
}

type Validate = dyn Fn(&Value) -> std::result::Result<(), String> + Send + Sync;

impl Schema {
    /// Reads a schema of up to 64 KiB, by default in draft 2020-12. It can refer to nothing outside itself.
    #[cfg(not(hookwell_small))]
    pub fn parse(text: &str) -> std::result::Result<Self, crate::Fault> {
        /// Claude Code takes it as one argument.
        const MAX_BYTES: usize = 64 << 10;
        const LOCATION: &str = "hookwell:///schema";
        let invalid = |detail: String| Reason::InvalidSchema.because(detail);
        let mut json: Value = serde_json::from_str(crate::without_bom(text))
            .map_err(|error| invalid(format!("the schema is not JSON: {error}")))?;
        if json.to_string().len() > MAX_BYTES {
            return Err(invalid(format!("the schema is larger than {} KiB", MAX_BYTES >> 10)));
        }
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        // The default loader reads files.
        compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
        let refused = |error| match error {
            boon::CompileError::LoadUrlError { url, .. } => {
                invalid(format!("the schema refers to {}; put that inside it", url.replace("hookwell:///", "")))
            }
            error => invalid(format!("the schema is not valid: {error:#}")),
        };
        compiler.add_resource(LOCATION, json.clone()).map_err(refused)?;
        let index = compiler.compile(LOCATION, &mut schemas).map_err(refused)?;
        let fields = json.as_object_mut().ok_or_else(|| invalid("the schema must be a JSON object".into()))?;
        // Claude Code rejects a schema that names a recent draft.
        fields.shift_remove("$schema");
        let validate = move |value: &Value| schemas.validate(value, index).map_err(|error| format!("{error:#}"));
        Ok(Self { json, validate: Arc::new(validate) })
    }

    /// On a thread of its own, since a schema can be made to take longer than any deadline.
    pub(crate) async fn check(&self, output: &str) -> Result<()> {
        let value: Value = serde_json::from_str(crate::without_bom(output))
            .map_err(|error| Reason::MissingStructuredOutput.because(format!("the answer is not JSON: {error}")))?;
        let (validate, (done, result)) = (self.validate.clone(), tokio::sync::oneshot::channel());
        let validate = move || done.send(validate(&value));
        let invalid = |cause| Reason::InvalidStructuredOutput.because(cause);
        let unchecked = |error: &dyn std::error::Error| invalid(format!("cannot check the answer: {error}"));
        std::thread::Builder::new().stack_size(STACK).spawn(validate).map_err(|error| unchecked(&error))?;
        result.await.map_err(|error| unchecked(&error))?.map_err(|report| {
            let causes = report.split_once('\n').map_or(report.as_str(), |(_, causes)| causes);
            invalid(format!("the answer does not fit the schema:\n{causes}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reference_to_a_file_or_a_server_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{}").unwrap();
        let url = format!("file://{}", file.path().display());
        for (keyword, target) in
            [("$ref", &*url), ("$schema", &url), ("$ref", "http://127.0.0.1/x"), ("$ref", "b.json")]
        {
            let fault = Schema::parse(&json!({keyword: target}).to_string()).err().unwrap();
            assert_eq!(
                fault,
                Reason::InvalidSchema.because(format!("the schema refers to {target}; put that inside it"))
            );
        }
    }

    #[test]
    fn what_is_no_schema_is_refused_with_its_place() {
        let long = json!({"title": "x".repeat(64 << 10)}).to_string();
        for (text, part) in [("{\n,", "line 2"), (r#"{"type": 3}"#, "/type"), ("true", "object"), (&long, "64 KiB")] {
            let detail = Schema::parse(text).err().unwrap().detail;
            assert!(detail.contains(part), "{detail}");
        }
    }

    #[tokio::test]
    async fn output_is_checked_through_a_long_chain_of_inner_references() {
        let links = (0..2000).map(|link| (link.to_string(), json!({"$ref": format!("#/$defs/{}", link + 1)})));
        let links: serde_json::Map<_, _> = links.chain([("2000".into(), json!({"required": ["a"]}))]).collect();
        let schema = Schema::parse(&format!("\u{feff}{}\r\n", json!({"$ref": "#/$defs/0", "$defs": links}))).unwrap();
        assert_eq!(schema.check(r#"{"a": 1}"#).await, Ok(()));
        assert_eq!(schema.check("{}").await.unwrap_err().reason, Reason::InvalidStructuredOutput);
        assert_eq!(schema.check("fine").await.unwrap_err().reason, Reason::MissingStructuredOutput);
    }
}
