// Written by `kaizen init --hooks`. It hands OpenCode's events to `kaizen-hook`, and does nothing where that is missing.
import { execFile } from "node:child_process"

const GUARDED = /^(bash|edit|write|apply_patch|question|kaizen_.*)$/

export const Kaizen = async ({ directory }) => {
  const parents = new Map()
  const contexts = new Map()

  const hook = (event, session, fields) =>
    new Promise((resolve) => {
      const argv = ["--host", "opencode", "--event", event]
      const child = execFile("kaizen-hook", argv, { cwd: directory, timeout: 30_000 }, (failed, answer) => {
        try {
          resolve(failed ? {} : JSON.parse(answer))
        } catch {
          resolve({})
        }
      })
      const payload = { session_id: session, parent_agent_id: parents.get(session), cwd: directory, ...fields }
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
    })

  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID)
      if (type === "session.compacted") contexts.delete(properties.sessionID)
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!contexts.has(sessionID)) contexts.set(sessionID, hook("SessionStart", sessionID))
      const { additionalContext } = await contexts.get(sessionID)
      if (additionalContext) system.push(`When this conversation began, or was last compacted:\n${additionalContext}`)
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      if (parts.some((part) => !part.synthetic)) await hook("UserPromptSubmit", sessionID)
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!GUARDED.test(tool)) return
      const answer = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!GUARDED.test(tool)) return
      const fields = { tool_name: tool, tool_input: args, tool_response: result.output }
      const { additionalContext } = await hook("PostToolUse", sessionID, fields)
      if (additionalContext) result.output += `\n\n${additionalContext}`
    },
  }
}
