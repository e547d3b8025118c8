agents! {
    Claude => claude,
    Codex => codex,
    Gemini => gemini,
    Copilot => copilot,
    Cursor => cursor,
    VsCode => vscode,
}
