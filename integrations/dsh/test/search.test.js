// everything_search, parameter by parameter.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { Harness, until } from './support/harness.js'
import { below, plantShop } from './support/shop.js'

const harness = await Harness.web()
after(() => harness.close())
const shop = plantShop(harness)

const call = (args) => harness.call('everything_search', { path: shop, ...args })
const value = (args) => harness.value('everything_search', { path: shop, ...args })
const names = async (args) => (await value(args)).results.map(({ path }) => below(shop, path))

async function refusal(args) {
  const { code, text } = await call(args)
  assert.equal(code, 'ES_FAILED', text)
  return text
}

test('one call gives the rows, the total and the freshness', async () => {
  const result = await call({ query: 'report' })
  const paths = [join(shop, 'docs/Report 2026.txt'), join(shop, 'reports.md')]
  const results = paths.map((path) => ({ path }))
  assert.deepEqual(result.value, { total: 2, truncated: false, freshness: 'live', query: 'report', results })
  assert.equal(result.text, `2 matches for "report"\nFreshness: live\n[1] ${paths[0]}\n[2] ${paths[1]}`)
  assert.deepEqual(result.card, { card: 'search', shape: 'paths', title: 'Search report', paths, truncated: false, total: 2 })
  assert.equal(result.pendingCard.title, 'Search report')
})

test('no match is an answer, not an error', async () => {
  const { value: found, text } = await call({ query: 'zzzzzz' })
  assert.deepEqual([found.total, found.truncated, found.results], [0, false, []])
  assert.match(text, /^0 matches/)
})

test('the documented syntax works', async () => {
  const cases = {
    '*.rs|*.md': ['src/cart.rs', 'reports.md'],
    'report !ext:md': ['docs/Report 2026.txt'],
    '<cart|make> size:0': ['Makefile'],
    '"t 2026"': ['docs/Report 2026.txt'],
    'file: size:4..30': ['src/cart.rs', 'reports.md'],
    'file: dm:2026-03..2026-04': ['docs/Report 2026.txt'],
    'file: da:2026-06': ['src/cart.rs'],
    'cart dc:>2020': ['src/cart.rs'],
    'path:shop/src/': ['src/cart.rs'],
    'attributes:H': ['.env'],
  }
  for (const [query, expected] of Object.entries(cases)) assert.deepEqual(await names({ query }), expected, query)
})

test('a query is never read as a flag or by a shell', async () => {
  for (const name of ['--help', "$(touch x); `id` & 'q' 报告 😀"]) {
    const path = harness.write(`-odd folder/${name}`)
    assert.deepEqual((await value({ query: name, path: '../-odd folder' })).results, [{ path }])
  }
})

test('max_results is clamped, and the total stays exact', async () => {
  for (const [max_results, rows] of [[2, 2], [2.9, 2], [0, 1], [-5, 1]]) {
    const { total, truncated, results } = await value({ query: '*', max_results })
    assert.deepEqual([total, truncated, results.length], [7, true, rows])
  }
  assert.equal((await value({ query: '*', max_results: 7 })).truncated, false)
  assert.match((await call({ query: '*', max_results: 2 })).text, /^7 matches for "\*", showing the first 2 .*max_results/)
})

test('it returns 50 rows by default and up to 100,000', async () => {
  const path = harness.folder('many')
  for (let n = 0; n <= 100_000; n++) fs.writeFileSync(join(path, `${n}.dat`), '')
  assert.equal((await value({ query: '*.dat', path })).results.length, 50)

  const { value: found, card } = await call({ query: '*.dat', path, max_results: 1e9, include_size: true })
  assert.deepEqual([found.total, found.truncated, found.results.length], [100_001, true, 100_000])
  assert.deepEqual(found.results.at(-1), { path: join(path, '99999.dat'), size: 0 })
  assert.deepEqual([card.paths.length, card.total, card.truncated], [200, 100_001, true])
})

test('every sort key ascends, and descends with sort_desc', async () => {
  const [report, cart, reports] = ['docs/Report 2026.txt', 'src/cart.rs', 'reports.md']
  const orders = {
    name: [cart, report, reports],
    path: [reports, report, cart],
    size: [reports, cart, report],
    extension: [reports, cart, report],
    'date-modified': [cart, report, reports],
    'date-accessed': [reports, report, cart],
  }
  const query = 'ext:txt;rs;md'
  for (const [sort_by, order] of Object.entries(orders)) {
    assert.deepEqual(await names({ query, sort_by }), order, sort_by)
    assert.deepEqual(await names({ query, sort_by, sort_desc: true }), order.toReversed(), sort_by)
  }
  assert.deepEqual(await names({ query, sort_desc: true }), orders.name)
  assert.match((await call({ query, sort_by: 'colour' })).text, /sort_by.*date-accessed/)
})

test('date-created sorts by birth', async () => {
  const older = harness.write('born/z', '', { modified: '2030-01-01' })
  const newer = join(harness.base, 'born/a')
  await until(() => {
    fs.rmSync(newer, { force: true })
    return fs.statSync(harness.write('born/a')).birthtimeMs > fs.statSync(older).birthtimeMs
  })
  const { results } = await value({ query: '*', path: '../born', sort_by: 'date-created' })
  assert.deepEqual(results, [{ path: older }, { path: newer }])
})

test('the matching switches each change the answer', async () => {
  assert.deepEqual(await names({ query: '^(cart|report) ?\\d*\\.(rs|txt)$', regex: true }), ['src/cart.rs', 'docs/Report 2026.txt'])
  assert.deepEqual(await names({ query: 'Report', match_case: true }), ['docs/Report 2026.txt'])
  assert.deepEqual(await names({ query: 'report', match_whole_word: true }), ['docs/Report 2026.txt'])
  assert.deepEqual(await names({ query: 'docs' }), ['docs/'])
  assert.deepEqual(await names({ query: 'docs', match_path: true }), ['docs/', 'docs/Report 2026.txt'])
})

test('kind and attributes filter, in regex mode too', async () => {
  for (const all of [{ query: '*' }, { query: '.', regex: true }]) {
    assert.deepEqual(await names({ ...all, folder_only: true }), ['docs/', 'src/'])
    assert.equal((await value({ ...all, file_only: true })).total, 5)
    assert.deepEqual(await names({ ...all, attributes: 'R' }), ['.env', 'reports.md'])
    assert.deepEqual(await names({ ...all, attributes: 'RH' }), ['.env'])
    assert.deepEqual(await names({ ...all, attributes: 'r-h' }), ['reports.md'])
    assert.deepEqual(await names({ ...all, attributes: '-R-D' }), ['src/cart.rs', 'Makefile', 'docs/Report 2026.txt'])
  }
})

test('each include_ adds its own field and no other', async () => {
  const path = join(shop, 'docs/Report 2026.txt')
  const created = new Date(Math.floor(fs.statSync(path).birthtimeMs)).toISOString().slice(0, 19).replace('T', ' ')
  const fields = {
    size: 1536,
    date_modified: '2026-03-09 14:05:00',
    date_created: created,
    date_accessed: '2026-04-01 08:00:00',
    extension: 'txt',
    attributes: '-',
    path,
  }
  for (const [field, expected] of Object.entries(fields)) {
    assert.deepEqual((await value({ query: '2026', [`include_${field}`]: true })).results, [{ path, [field]: expected }])
  }
  const all = Object.fromEntries(Object.keys(fields).map((field) => [`include_${field}`, true]))
  assert.equal(
    (await call({ query: '2026', ...all })).text.split('\n').at(-1),
    `[1] ${path} [1.5 KB, modified: 2026-03-09 14:05:00, created: ${created}, accessed: 2026-04-01 08:00:00, ext: txt, attributes: -]`,
  )
})

test('a folder ends in a separator and has no extension; a file without one has an empty one', async () => {
  const { results } = await value({ query: 'src|Makefile|.env', include_extension: true, include_attributes: true })
  assert.deepEqual(results, [
    { path: `${shop}/src/`, attributes: 'D' },
    { path: `${shop}/.env`, extension: 'env', attributes: 'RH' },
    { path: `${shop}/Makefile`, extension: '', attributes: '-' },
  ])
})

test('content: needs path or an inline path:', async () => {
  assert.deepEqual(await names({ query: 'content:todo' }), ['src/cart.rs', 'reports.md'])
  assert.deepEqual(await names({ query: `content:todo path:${shop}/src`, path: undefined }), ['src/cart.rs'])
  assert.equal((await value({ query: 'content:todo' })).warning, undefined)
  assert.match(await refusal({ query: 'content:todo', path: undefined }), /content:.*folder/)
  assert.match(await refusal({ query: `content:todo path:${shop}`, path: undefined, regex: true }), /content:/)
})

test('content: never tests a private file, whatever folder is named', async () => {
  const path = harness.write('home/app/notes.txt', 'dummy-token')
  harness.write('home/app/.env', 'dummy-token')
  harness.write('home/.config/tool/session', 'dummy-token')
  const found = async (folder) => (await value({ query: 'content:dummy-token', path: `${harness.home}/${folder}` })).results
  assert.deepEqual(await found('app'), [{ path }])
  assert.deepEqual(await found('.config/tool'), [])
})

test('content: in a broad folder reads only its direct children, and warns', async () => {
  const path = harness.write('home/top.txt', 'needle')
  const deep = harness.write('home/notes/deep.txt', 'needle')
  const { home } = harness
  for (const where of [{ path: home }, { path: `${home}/` }, { path: `${home}/*` }, { query: `content:needle path:${home}`, path: undefined }]) {
    const { value: found, text } = await call({ query: 'content:needle', ...where })
    assert.deepEqual(found?.results, [{ path }], text)
    assert.ok(found.warning.includes(home))
    assert.ok(text.includes(`\nWarning: ${found.warning}\n`))
  }
  assert.deepEqual((await value({ query: 'content:needle', path: `${home}/notes` })).results, [{ path: deep }])
  assert.deepEqual((await value({ query: 'deep', path: home })).results, [{ path: deep }])
})

test('bad input is ES_FAILED, with its cause', async () => {
  assert.match(await refusal({ query: ' ' }), /query is blank/)
  assert.match(await refusal({ query: 'a', path: ' ' }), /path is blank/)
  assert.match(await refusal({ query: 'a', path: 'nowhere' }), /nowhere does not exist/)
  assert.match(await refusal({ query: 'a', attributes: 'RZ' }), /`Z`.*RHSDAVNTLCOIE/)
  assert.match(await refusal({ query: 'a', file_only: true, folder_only: true }), /exclude each other/)
  assert.match(await refusal({ query: 'size:abc' }), /abc/)
  assert.match(await refusal({ query: '(', regex: true }), /regex|regular expression/)
  assert.match(await refusal({ query: 'a\0b' }), /null|NUL/)
  assert.match(await refusal({ query: 'a'.repeat(3_000_000) }), /too long.*shorten it$/)
})
