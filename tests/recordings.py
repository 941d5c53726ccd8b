"""Plays recorded coding sessions into the real host, without running any of their commands.

A recording has one user turn a line:
`{"user", "steps": [{"say", "calls": [{"tool", "path", "command", "pattern", "new", "text", "todos",
"ok", "output"}]}]}`.
"""

import json

from aux_chat.testing import Reply

# Writes what the agent loop would, for logs too long to be made turn by turn.
_APPEND = """
const { agent: { session } } = await ctx.get('sessionController').resolveAgent(id)
const add = (type, data) => session.append(type, data)
const show = (type, data, more) => session.append(type, data, { surfaceOp: 'append', ...more })
const text = (text) => (text ? [{ type: 'text', text }] : [])
const message = (role, source, content) => ({ id: crypto.randomUUID(), role, source, content })
const model = { kind: 'model', provider: 'deepseek-official', model: 'deepseek-flash' }
let turn = session.snapshotEvents().findLast(({ type }) => type === 'turn/start').data.turn
for (const { user, steps } of turns) {
  add('turn/start', { turn: ++turn })
  for (const [index, { say, calls }] of steps.entries()) {
    const at = { turn, step: index + 1 }
    add('step/start', at)
    if (!index) show('user/message', message('user', { kind: 'user' }, text(user)))
    const blocks = calls.map(([name, given]) => (
      { type: 'tool-call', id: crypto.randomUUID(), name, arguments: JSON.stringify(given) }))
    const answer = message('assistant', model, [...text(say), ...blocks])
    show('assistant/message', { ...at, message: answer, stream: [] })
    for (const [n, { id: callId, name, arguments: json }] of blocks.entries()) {
      const { seq } = add('tool/call', { ...at, callId, name, arguments: json })
      const { ok, output } = calls[n][2]
      const result = message('tool', { kind: 'tool', callId }, text(output))
      const data = { ...at, message: { ...result, toolCallId: callId, isError: !ok } }
      show('tool/result', data, { sourceEventSeqs: [seq] })
    }
    add('step/end', at)
  }
  add('turn/end', { turn, reason: { kind: 'completed' } })
}
await ctx.get('sessions').flush(session)
"""


def load(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def as_dsh_call(call):
    """Returns the name and arguments that DSH's own tool would have had."""
    path, new, text = call.get("path", "."), call.get("new", ""), call.get("text", "")
    return {
        "bash": ("bash", {"command": call.get("command", ""), "description": "Run"}),
        "read": ("read", {"file_path": path}),
        "write": ("write", {"file_path": path, "content": new}),
        "edit": ("edit", {"file_path": path, "old_string": "-", "new_string": new}),
        "grep": ("grep", {"pattern": call.get("pattern", "")}),
        "glob": ("glob", {"pattern": call.get("pattern", "")}),
        "todo": ("todo_write", {"todos": call.get("todos", [])}),
        "subagent": ("subagent", {"description": text[:40], "prompt": text}),
    }.get(call["tool"], ("web_search", {"queries": [text]}))


def play(host, session, turns):
    """Runs the turns through the agent loop."""
    for turn in turns:
        steps = [step for step in turn["steps"] if step["say"] or step["calls"]]
        # The loop ends a turn at the first step that calls no tool.
        replies, said = [], []
        for step in steps:
            said += filter(None, [step["say"]])
            if step["calls"]:
                replies.append(Reply("\n\n".join(said), list(map(as_dsh_call, step["calls"]))))
                said = []
        host.model.queue(session, *replies, Reply("\n\n".join(said) or "."))
        calls = [call for step in steps for call in step["calls"]]
        host.record_results(session, *({"ok": c["ok"], "output": c["output"]} for c in calls))
        host.ask(session, turn["user"])


def append(host, session, turns):
    """Writes the turns straight into the log. Restart the host before the session's next turn."""

    def step_of(step):
        results = ({"ok": call["ok"], "output": call["output"]} for call in step["calls"])
        calls = [[*as_dsh_call(c), r] for c, r in zip(step["calls"], results, strict=True)]
        return {"say": step["say"], "calls": calls}

    for start in range(0, len(turns), 20):
        batch = [
            {"user": turn["user"], "steps": [step_of(step) for step in turn["steps"]]}
            for turn in turns[start : start + 20]
            if turn["steps"]
        ]
        host.js(_APPEND, id=session, turns=batch)
