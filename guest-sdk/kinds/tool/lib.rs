use hookwell_guest::{Reply, Result, Tool, Tools, Value, json, workspace};

struct Extension;

impl Tools for Extension {
    fn tools() -> Result<Vec<Tool>> {
        let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
        Ok(vec![Tool::new("count_lines", "Counts the lines of a Markdown file in the workspace.", schema).read_only()])
    }

    fn run_tool(_: &str, input: Value) -> Result<Reply> {
        let Some(path) = input["path"].as_str() else { return Ok(Reply::failure("`path` is missing")) };
        Ok(Reply::success(workspace::read_to_string(path)?.matches('\n').count().to_string()))
    }
}

hookwell_guest::export!(Extension: Tools);
