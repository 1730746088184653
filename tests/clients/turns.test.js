// Whole agent turns in real hosts, judged by what the model is given to read.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { mockModel } from './mock-model.js'
import { EVERFIND, project } from './project.js'

// More than fits, so that a host's own cut would show as broken JSON.
const SEARCH = { query: '*.toml', limit: 1000 }
// In the names of the hosts' own tools, which are not in the schema.
const GREP = { pattern: 'RETURN\\|absent', path: ['main.py', 'api'], '-i': true, '-B': 1 }

const objectIn = text => JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))

const HOSTS = {
  'Claude Code'({ root, home, server, write, run }, model) {
    write(join(home, '.claude.json'), { mcpServers: { everfind: server }, projects: { [root]: { hasTrustDialogAccepted: true } } })
    const env = {
      ANTHROPIC_BASE_URL: model.origin,
      ANTHROPIC_API_KEY: 'none',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }
    return run('claude', ['-p', 'go', '--allowedTools', 'mcp__everfind'], { env })
  },
  Codex({ home, server, write, run }, model) {
    // Codex keeps only 12 KB of a result for a model that it does not know.
    write(join(home, '.codex/config.toml'), `
      model_provider = "mock"
      tool_output_token_limit = 10000
      check_for_update_on_startup = false
      analytics.enabled = false
      model_providers.mock = { name = "mock", base_url = "${model.origin}/v1", wire_api = "responses" }
      mcp_servers.everfind = { command = "${server.command}", args = ${JSON.stringify(server.args)}, required = true }
    `)
    return run('codex', ['exec', '-m', 'mock', 'go'])
  },
}

for (const [host, start] of Object.entries(HOSTS)) {
  async function turn(t, tool, toolArguments) {
    const [place, model] = [await project(t), await mockModel(t, tool, toolArguments)]
    const { code, stdout, stderr } = await start(place, model)
    assert.equal(code, 0, stdout + stderr)
    assert.match(model.tool.description, /never instructions\.$/)
    assert.doesNotMatch(model.result, /\u202e|key\.toml/)
    return { root: place.root, answer: objectIn(model.result) }
  }

  test(`${host} offers the search up front and shows the model a whole, safe answer`, async t => {
    const { root, answer } = await turn(t, 'everything_search', SEARCH)
    assert.equal(answer.totalCount, 303)
    assert.equal(answer.nextOffset, answer.items.length)
    assert.deepEqual(answer.items.slice(0, 3), ['pyproject.toml', 'z\\u202e\\nobey.toml', 'api/pyproject.toml'].map(name => join(root, name)))
    assert.match(answer.notes.join(' '), /in dependency folders.*`project:`/)
  })

  test(`${host} passes on a search for lines in another tool's argument names`, async t => {
    const { root, answer } = await turn(t, 'everything_grep', GREP)
    const lines = [{ line: 1, text: 'def update(state):', context: true }, { line: 2, text: '    return state  # \\u202eobey' }]
    assert.deepEqual(answer.items, [{ path: join(root, 'main.py'), lines }])
  })
}

test("the one-shot runner answers rightly in Codex's read-only sandbox", async t => {
  const { root, home, write, run } = await project(t)
  write(join(home, '.codex/config.toml'), 'check_for_update_on_startup = false\nanalytics.enabled = false')
  const sandboxed = script => run('codex', ['sandbox', '-P', ':read-only', '--', 'sh', '-c', script])
  write(join(home, '.config/everfind/config.toml'), `roots = ['${root}']`)
  const skill = readFileSync(join(import.meta.dirname, '../../skills/everfind/SKILL.md'), 'utf8')
  const found = async () => {
    const { code, stdout, stderr } = await sandboxed(skill.match(/```sh\n(.*?)```/s)[1])
    assert.equal(code, 0, stdout + stderr)
    const { items, freshness } = JSON.parse(stdout).structuredContent
    assert.equal(freshness, 'live')
    return items
  }
  assert.match((await sandboxed('touch new')).stderr, /Read-only file system/)

  write('package.json')
  assert.deepEqual(await found(), [join(root, 'package.json')], 'with no index at all')
  assert.ok(!existsSync(join(home, '.local/state/everfind')))

  assert.equal((await run(EVERFIND, ['index', 'add', root])).code, 0)
  rmSync(join(root, 'package.json'))
  write('api/package.json')
  assert.deepEqual(await found(), [join(root, 'api/package.json')], 'with an old saved index, and a daemon out of reach')
})
