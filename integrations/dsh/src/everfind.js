// Runs the everfind binary, with no shell, and reads its JSON.

import { homedir } from 'node:os'
import { ES, EVERFIND, locate } from './programs.js'

/** @import { ToolRunContext } from '@deepseek-ai/dsh-tools' */
/** @import { Host } from '../types/host.js' */
/** @import { Settings } from './settings.js' */

/**
 * One match. It has `path` and the fields that were asked for, as far as they are known.
 * @typedef {object} Item
 * @property {string} path
 * @property {string} [name]
 * @property {string} [folder]
 * @property {'file' | 'folder'} [kind]
 * @property {string} [extension]
 * @property {number} [size]
 * @property {string} [dateModified]
 * @property {string} [dateCreated]
 * @property {string} [dateAccessed]
 * @property {string} [attributeLetters]
 */

/**
 * @typedef {object} Answer
 * @property {number} totalCount
 * @property {boolean} truncated
 * @property {string} freshness
 * @property {string} [warning]
 * @property {string[]} [notes]
 * @property {Item[]} items
 */

/** @typedef {{backend: string, notes?: string[]}} Status */

/**
 * Flags by name. `true` is a bare flag, a list repeats it, and `false` or nothing leaves it out.
 * @typedef {Record<string, string | number | boolean | string[] | undefined>} Flags
 */

/** Why everfind gave no answer. */
export class Failure extends Error {
  /**
   * @param {'missing' | 'refused' | 'broken' | 'overflow' | 'aborted'} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message)
    this.kind = kind
  }
}

const STATUS_TIMEOUT_MS = 15_000

/** everfind, under the settings of one moment. */
export class Everfind {
  /**
   * @param {Host} host
   * @param {Settings} settings
   */
  constructor(host, settings) {
    this.host = host
    this.settings = settings
  }

  /**
   * Searches for an agent: from its workspace, within the roots, under the deny and private rules.
   * @param {{query: string, path: string | undefined, flags: Flags, timeoutMs: number}} search
   * @param {ToolRunContext} call
   * @returns {Promise<Answer>}
   */
  async search({ query, path, flags, timeoutMs }, { agent, signal }) {
    const { roots } = this.settings
    const where = { in: path, root: roots, everywhere: path === undefined && roots.length === 0 }
    const always = { json: true, 'hide-denied': true, escape: true, dialect: 'everything' }
    const options = spell({ ...always, ...where, ...flags })
    const moved = agent && (await this.host.get('workingDirectory')?.ensure(agent, signal))
    const cwd = moved ?? agent?.session.header.cwd ?? process.cwd()
    return this.#ask(['search', ...options, '--', query], 'items', { cwd, timeoutMs, signal })
  }

  /** @returns {Promise<Status>} */
  status() {
    return this.#ask(['status', '--json'], 'backend', { cwd: homedir(), timeoutMs: STATUS_TIMEOUT_MS })
  }

  /**
   * @param {string[]} args
   * @param {string} expected A key that every good answer has.
   * @param {{cwd: string, timeoutMs: number, signal?: AbortSignal}} limits
   */
  async #ask(args, expected, limits) {
    const { stdout, stderr, ending } = await this.#run(args, limits)
    if (stdout.lossy) {
      const limit = `${this.settings.rawOutputMaxBytes} bytes (the setting rawOutputMaxBytes)`
      throw new Failure('overflow', `The answer is larger than ${limit}. Ask for fewer results or fields.`)
    }
    const answer = parsed(stdout.text)
    if (answer?.error) throw new Failure('refused', answer.error.message)
    if (answer?.[expected] !== undefined) return answer
    const said = stderr.text.trim()
    throw new Failure('broken', `everfind ended with ${ending} and no readable answer${said ? `: ${said}` : '.'}`)
  }

  /**
   * @param {string[]} args
   * @param {{cwd: string, timeoutMs: number, signal?: AbortSignal}} limits
   */
  async #run(args, { cwd, timeoutMs, signal }) {
    const { everfindExe, graceMs, rawOutputMaxBytes, stderrMaxBytes } = this.settings
    const program = await locate(this.host, EVERFIND, everfindExe)
    if (!program) throw missing()
    const env = await this.#environment()

    // The harness ends all of a child's descendants when this signal fires, even after the child
    // has left. One of them may be the index daemon, so it must never fire once we have an answer.
    const stop = new AbortController()
    const abort = (/** @type {string} */ why) => stop.abort(new Failure('aborted', why))
    const cancel = () => abort('The search was cancelled.')
    const timer = setTimeout(abort, timeoutMs, `everfind did not answer within ${timeoutMs} ms.`)
    if (signal?.aborted) cancel()
    signal?.addEventListener('abort', cancel)
    try {
      const child = this.host.subprocess.spawn({
        argv: [program.path, ...args],
        stdio: { stdin: 'ignore', stdout: { maxBytes: rawOutputMaxBytes }, stderr: { maxBytes: stderrMaxBytes } },
        signal: stop.signal,
        cwd,
        env,
        graceMs,
      })
      const outcome = await child.done
      stop.signal.throwIfAborted()
      const { stdout, stderr } = /** @type {Required<typeof child.collected>} */ (child.collected)
      const ending = outcome.signal ?? `exit status ${outcome.exitCode}`
      return { stdout: stdout.readFrom(0), stderr: stderr.readFrom(0), ending }
    } catch (error) {
      stop.signal.throwIfAborted()
      throw unstartable(program.path, /** @type {Error} */ (error))
    } finally {
      clearTimeout(timer)
      signal?.removeEventListener('abort', cancel)
    }
  }

  async #environment() {
    const { esExe, esInstance, everythingExe } = this.settings
    const es = await locate(this.host, ES, esExe)
    const variables = { EVERYTHING_ES_EXE: es?.path, EVERYTHING_INSTANCE: esInstance, EVERYTHING_EXE: everythingExe }
    return Object.fromEntries(Object.entries(variables).filter(([, value]) => value?.trim()))
  }
}

function missing() {
  const remedy = "Install it on PATH, or give its path in the plugin's setting everfindExe."
  return new Failure('missing', `The everfind program was not found. ${remedy}`)
}

/**
 * @param {string} program
 * @param {NodeJS.ErrnoException} error
 */
function unstartable(program, { code, message }) {
  const isTooLong = code === 'E2BIG' || code === 'ENAMETOOLONG'
  const cause = isTooLong ? 'the query or the path is too long for a command line; shorten it' : message
  return new Failure('broken', `${program} could not be started: ${cause}`)
}

/**
 * Each value is joined to its flag, so that one starting with `-` is never read as another flag.
 * @param {Flags} flags
 */
function spell(flags) {
  return Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false) return []
    return value === true ? [`--${name}`] : [value].flat().map((one) => `--${name}=${one}`)
  })
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
