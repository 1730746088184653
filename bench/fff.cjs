// Times fff inside its own process. Takes a folder and patterns, and prints the median seconds that
// listing every matching file takes for each.
const { FileFinder } = require('@ff-labs/fff-node')

async function main(basePath, ...patterns) {
  const finder = FileFinder.create({ basePath }).value
  await finder.waitForIndexReady(600_000)
  const time = (pattern) => {
    const mode = /^\w+$/.test(pattern) ? 'plain' : 'regex'
    const started = performance.now()
    const found = finder.grep(pattern, { mode, smartCase: false, maxMatchesPerFile: 1, pageSize: 100_000 })
    if (!found.ok) throw new Error(found.error)
    return (performance.now() - started) / 1000
  }
  const median = (pattern) => [time(pattern), time(pattern), time(pattern)].sort((a, b) => a - b)[1]
  console.log(JSON.stringify(patterns.map(median)))
  finder.destroy()
}

main(...process.argv.slice(2))
