agents! {
    Claude => claude,
    Codex => codex,
    Gemini => gemini,
    Copilot => copilot,
    Opencode => opencode,
    Pi => pi,
    Qwen => qwen,
    Cline => cline,
    Droid => droid,
    Kimi => kimi,
    Cursor => cursor,
    VsCode => vscode,
}
