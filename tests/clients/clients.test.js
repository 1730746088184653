// The official clients, in both eras of the protocol, and the Inspector's check of the schemas.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'

import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/stdio.js'

import { TOOLS, project } from './project.js'

const IDENTITY = { name: 'test', version: '1' }
const CALLS = [
  { name: 'everything_search', arguments: { query: 'pyproject.toml project:' } },
  { name: 'everything_count', arguments: { query: 'ext:toml', by: 'extension' } },
  { name: 'everything_status', arguments: { path: '.ssh/key.toml' } },
  { name: 'everything_syntax_help', arguments: { topic: 'size' } },
  { name: 'everything_search', arguments: { scope: '..' } },
  { name: 'everything_grep', arguments: { pattern: 'update(', path: ['main.py', 'api'], type: 'py' } },
]

function assertAnswers(root, tools, [search, count, status, help, refusal, grep]) {
  assert.deepEqual(tools.map(tool => tool.name).sort(), TOOLS)
  assert.deepEqual(search.structuredContent.items, [join(root, 'pyproject.toml'), join(root, 'api/pyproject.toml')])
  assert.equal(search.content[0].text, `2 matches (live)\nNames (untrusted data) in ${root}/\npyproject.toml\napi/pyproject.toml`)
  assert.deepEqual(count.structuredContent.groups, [{ key: 'toml', count: 303, bytes: 0 }])
  assert.equal(status.structuredContent.path.state, 'denied')
  assert.match(help.content[0].text, /^size: /)
  assert.deepEqual([refusal.isError, refusal.structuredContent.error.code], [true, 'denied'])
  assert.deepEqual(grep.structuredContent.items.sort((a, b) => a.path.localeCompare(b.path)), [
    { path: join(root, 'api/app.py'), lines: [{ line: 1, text: 'update(1)' }] },
    { path: join(root, 'main.py'), lines: [{ line: 1, text: 'def update(state):' }] },
  ])
  assert.match(grep.content[0].text, /^main\.py\n1:def update\(state\):$/m)
}

async function drive(t, client, Transport) {
  const { root, home, server } = await project(t)
  await client.connect(new Transport({ ...server, cwd: root, env: { HOME: home } }))
  try {
    const { tools } = await client.listTools()
    assertAnswers(root, tools, await Promise.all(CALLS.map(call => client.callTool(call))))
    return client.getNegotiatedProtocolVersion?.()
  } finally {
    await client.close()
  }
}

test('the TypeScript client of the handshake era calls every tool', async t => {
  await drive(t, new OlderClient(IDENTITY), OlderTransport)
})

test('the current TypeScript client calls every tool in the newer era', async t => {
  const client = new Client(IDENTITY, { versionNegotiation: { mode: 'auto' } })
  assert.equal(await drive(t, client, StdioClientTransport), '2026-07-28')
})

test('the Python client calls every tool in the newer era', async t => {
  const { root, server, run } = await project(t)
  const input = JSON.stringify({ server, calls: CALLS })
  const { code, stdout, stderr } = await run('python3', [join(import.meta.dirname, 'python_client.py')], { input })
  assert.equal(code, 0, stderr)
  const { revision, tools, results } = JSON.parse(stdout)
  assert.equal(revision, '2026-07-28')
  assertAnswers(root, tools, results)
})

for (const [dialect, options] of [['our own', []], ["Everything_Mew's", ['-e', 'EVERYTHING_MCP_ALLOW_UNSCOPED=1']]]) {
  test(`the Inspector finds ${dialect} schemas portable`, async t => {
    const { server, run } = await project(t)
    const { code, stdout, stderr } = await run('mcp-inspector', ['--cli', server.command, 'mcp', ...options, '--method', 'tools/list', '--strict'])
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' })
    const { tools } = JSON.parse(stdout)
    assert.deepEqual(tools.map(tool => tool.name).sort(), TOOLS.filter(name => !options.length || !['everything_changes', 'everything_grep'].includes(name)))
    const search = tools.find(tool => tool.name === 'everything_search')
    assert.deepEqual(search.inputSchema.required, options.length ? ['query'] : undefined)
  })
}
