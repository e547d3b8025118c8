#!/bin/sh
# One native hook for each effect, in the protocol of one agent: hook.sh EFFECT AGENT.
# The tests run them in each real agent, imported, and in an embedded host.
event=$(cat)
echo "$1" >> hooks.ran
mentions() { case $event in *"$1"*) ;; *) exit 0 ;; esac; }
specific() { echo "{\"hookSpecificOutput\": {\"hookEventName\": \"$1\", $2}}"; }

case $1.$2 in
deny-by-exit.*)
    mentions by-exit.made
    echo said-by-exit >&2
    exit 2 ;;
deny-by-json.gemini)
    mentions by-json.made
    echo '{"decision": "deny", "reason": "said-by-json"}' ;;
deny-by-json.*)
    mentions by-json.made
    specific PreToolUse '"permissionDecision": "deny", "permissionDecisionReason": "said-by-json"' ;;
rewrite.gemini)
    mentions old.made
    specific BeforeTool '"tool_input": {"command": "touch new.made"}' ;;
rewrite.*)
    mentions old.made
    specific PreToolUse '"permissionDecision": "allow", "updatedInput": {"command": "touch new.made"}' ;;
context.gemini)
    specific BeforeAgent '"additionalContext": "said-as-context"' ;;
context.*)
    specific UserPromptSubmit '"additionalContext": "said-as-context"' ;;
stop.*)
    mentions '"stop_hook_active":false'
    echo '{"decision": "block", "reason": "said-at-stop"}' ;;
esac
