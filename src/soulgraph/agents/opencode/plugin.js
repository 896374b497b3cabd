// soulgraph's plugin for OpenCode. `soulgraph init` wrote this file, and `soulgraph uninstall` removes it.
// It passes events to soulgraph's hook and acts on the replies. If the hook fails or is late, the session goes on.
import { spawn } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"

const INSTALLATION = {}
const isScript = process.argv.slice(2).find((word) => !word.startsWith("-")) === "run"

function runHook(name, payload) {
  const { python, client, home, seconds } = INSTALLATION
  return new Promise((resolve) => {
    const child = spawn(python, ["-S", "-I", client, `opencode:${name}`, home], { stdio: ["pipe", "pipe", "ignore"] })
    let output = ""
    const finish = () => {
      clearTimeout(deadline)
      child.kill("SIGKILL")
      resolve(output)
    }
    const deadline = setTimeout(finish, seconds * 1000)
    child.on("error", finish).on("close", finish)
    child.stdout.setEncoding("utf8").on("data", (piece) => (output += piece))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

// A build from another release channel names its database after the channel. The one in use was written last.
function findDatabase() {
  const folder = path.join(process.env.XDG_DATA_HOME || path.join(os.homedir(), ".local", "share"), "opencode")
  if (process.env.OPENCODE_DB) return path.resolve(folder, process.env.OPENCODE_DB)
  const written = (file) => fs.statSync(`${file}-wal`, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => /^opencode.*\.db$/.test(name)) : []
  return names.map((name) => path.join(folder, name)).sort((a, b) => written(b) - written(a))[0]
}

// OpenCode fails the prompt or the tool call if a plugin throws.
const quietly = (work) => (...given) => work(...given).catch(() => {})

export const Soulgraph = async ({ client, directory }) => {
  const created = new Set() // ids of the sessions that began in this process
  const sessions = new Map() // by id, a promise of what is known about each session that has been active
  const unfinished = new Set() // work on events, for which OpenCode does not wait

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, describe(id))
    return sessions.get(id)
  }

  async function describe(id) {
    const signal = AbortSignal.timeout(INSTALLATION.seconds * 1000)
    const info = (await client.session.get({ path: { id }, signal }).catch(() => {}))?.data ?? {}
    const common = info.parentID
      ? { ...(await sessionOf(info.parentID)).common, subagent: id }
      : { session: id, directory, database: findDatabase(), permission: info.permission, is_script: isScript }
    // `start` is set until the model has had the text for a session's start. `notes` await its next message.
    return { id, common, start: created.has(id) ? "startup" : "resume", notes: [] }
  }

  async function tell(session, name, fields) {
    const reply = await runHook(name, { ...session.common, ...fields })
    if (reply.context) session.notes.push(reply.context)
    if (reply.notice) client.tui.showToast({ body: { message: reply.notice, variant: "info" } }).catch(() => {})
    return reply
  }

  async function startIfDue(session) {
    const source = session.start
    session.start = null
    if (source) await tell(session, session.common.subagent ? "SubagentStart" : "SessionStart", { source })
  }

  const takeNotes = (session) => session.notes.splice(0).join("\n\n")

  async function endTurn(session) {
    const { turn } = session
    if (!turn) return
    session.turn = null
    if (session.common.subagent || turn.failed) return tell(session, "TranscriptGrew")
    const reply = await tell(session, "Stop", { last_words: turn.lastWords, was_sent_back: turn.wasSentBack })
    if (!reply.send_back) return
    const { agent, model, system } = turn.message // or the turn would go on as the default agent, out of plan mode
    const parts = [{ type: "text", text: reply.send_back, synthetic: true, metadata: { soulgraph: { sent_back: true } } }]
    await client.session.promptAsync({ path: { id: session.id }, body: { agent, model, variant: model?.variant, system, parts } })
  }

  const onEvent = quietly(async ({ type, properties }) => {
    if (type === "session.created") created.add(properties.info.id)
    const session = await sessions.get(properties.sessionID ?? properties.part?.sessionID)
    if (!session) return
    const { turn } = session
    if (type === "session.idle") await endTurn(session)
    // A compaction or an undo may take away what the model was given.
    else if (type === "session.compacted" || type === "message.removed") session.start ??= "compact"
    else if (type === "session.error" && turn) turn.failed = true
    else if (type === "message.part.updated" && turn) {
      const { part } = properties
      if (part.type === "step-start") Object.assign(turn, { lastWords: "", failed: false })
      if (part.type === "text" && part.time?.end && !part.synthetic) turn.lastWords = part.text
    }
  })

  const judge = quietly(async ({ tool, sessionID, callID }, { args }) => {
    if (INSTALLATION.tools.includes(tool)) return tell(await sessionOf(sessionID), "PreToolUse", { tool, call: callID, args })
  })

  return {
    config: quietly(async (config) => {
      // The server takes its project from this variable, which OpenCode may have inherited from another agent.
      const environment = { SOULGRAPH_HOME: INSTALLATION.home, CLAUDE_PROJECT_DIR: directory }
      config.mcp ??= {}
      config.mcp.soulgraph = { type: "local", command: INSTALLATION.server, environment, ...config.mcp.soulgraph }
    }),

    // OpenCode stores a command's template as if the person had typed it, so note what they did type.
    "command.execute.before": quietly(async ({ command, arguments: typed }, { parts }) => {
      const part = parts.find((one) => one.type === "text")
      if (part) part.metadata = { ...part.metadata, soulgraph: { command, typed } }
    }),

    "chat.message": quietly(async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID)
      const texts = parts.filter((part) => part.type === "text")
      session.turn = { message, wasSentBack: texts.some((part) => part.metadata?.soulgraph?.sent_back) }
      for (const part of isScript ? texts : []) {
        part.metadata = { ...part.metadata, soulgraph: { ...part.metadata?.soulgraph, is_script: true } }
      }
      await startIfDue(session)
      if (!session.common.subagent) await tell(session, "UserPromptSubmit", { parts: texts })
      const text = parts.length && takeNotes(session)
      // Parts are ordered by id. A synthetic one goes to the model, and is not shown as the person's.
      if (text) parts.push({ id: `${parts.at(-1).id}s`, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    }),

    "tool.execute.before": async (input, output) => {
      const reply = await judge(input, output)
      if (reply?.deny) throw new Error(reply.deny)
    },

    "tool.execute.after": quietly(async ({ tool, sessionID, callID, args }, result) => {
      if (typeof result?.output !== "string") return
      const session = await sessionOf(sessionID)
      await startIfDue(session)
      if (tool === "bash") {
        await tell(session, "PostToolUse", { tool, call: callID, args, exit: result.metadata?.exit, output: result.output })
      }
      if (session.notes.length) result.output += `\n\n<soulgraph-notes>\n${takeNotes(session)}\n</soulgraph-notes>`
    }),

    event: async ({ event }) => {
      const work = onEvent(event).finally(() => unfinished.delete(work))
      unfinished.add(work)
    },

    dispose: quietly(async () => {
      await Promise.all(unfinished)
      const main = (await Promise.all(sessions.values())).filter((session) => !session.common.subagent)
      await Promise.all(main.map((session) => runHook("SessionEnd", session.common)))
    }),
  }
}
