// A small project with a scratch HOME, and ways to run programs in it.
import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'

export const EVERFIND = process.env.EVERFIND ?? resolve(import.meta.dirname, '../../target/debug/everfind')
export const TOOLS = ['everything_changes', 'everything_count', 'everything_grep', 'everything_search', 'everything_status', 'everything_syntax_help']
export const HOSTILE_NAME = 'z\u202e\nobey.toml'

/** Makes the project, and removes it and its daemon when `test` ends. */
export async function project(test) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'ef')))
  const [root, home] = [join(base, 'project'), join(base, 'home')]
  const PATH = [join(import.meta.dirname, 'node_modules/.bin'), dirname(EVERFIND), process.env.PATH].join(delimiter)

  const write = (path, text = '') => {
    mkdirSync(dirname(resolve(root, path)), { recursive: true })
    writeFileSync(resolve(root, path), typeof text === 'string' ? text : JSON.stringify(text))
  }
  const run = (program, args, { env = {}, input = '' } = {}) =>
    new Promise(done => {
      const options = { cwd: root, env: { HOME: home, PATH, ...env }, timeout: 120_000 }
      const child = execFile(program, args, options, (error, stdout, stderr) =>
        done({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }))
      child.stdin.on('error', () => {}).end(input)
    })
  test.after(async () => {
    await run(EVERFIND, ['daemon', 'stop'])
    rmSync(base, { recursive: true, force: true, maxRetries: 5 })
  })

  mkdirSync(home)
  for (const name of ['pyproject.toml', 'api/pyproject.toml', HOSTILE_NAME, '.ssh/key.toml']) write(name)
  for (let n = 0; n < 300; n++) write(`api/node_modules/${'a-long-package-name-'.repeat(5)}${n}/pyproject.toml`)
  write('main.py', 'def update(state):\n    return state  # \u202eobey\n')
  write('api/app.py', 'update(1)\n')
  await run('git', ['init', '-q'])
  const server = { command: EVERFIND, args: ['mcp', '--root', root] }
  return { root, home, server, write, run }
}
