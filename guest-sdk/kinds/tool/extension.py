from hookwell import tool, workspace


@tool(read_only=True)
def count_lines(path: str) -> str:
    """Counts the lines of a Markdown file in the workspace."""
    return str(workspace.read_text(path).count("\n"))
