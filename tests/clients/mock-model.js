// A model on loopback that calls one tool once, and records what it is then given to read.
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const textOf = content => (typeof content === 'string' ? content : content.map(part => part.text).join(''))

const anthropic = {
  offered: request => request.tools?.filter(tool => !tool.defer_loading),
  result(request) {
    const found = request.messages.flatMap(message => message.content).find(part => part.type === 'tool_result')
    return found && textOf(found.content)
  },
  events(request, tool, args) {
    const usage = { input_tokens: 1, output_tokens: 1 }
    const [block, delta] = tool
      ? [{ type: 'tool_use', id: 'toolu_1', name: tool.name, input: {} }, { type: 'input_json_delta', partial_json: args }]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text: 'done' }]
    return [
      { type: 'message_start', message: { id: 'msg_1', type: 'message', role: 'assistant', model: request.model, content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]
  },
}

const responses = {
  offered: request =>
    request.tools?.flatMap(group => (group.tools ?? []).map(tool => ({ ...tool, namespace: group.name }))),
  result(request) {
    const found = request.input.find(item => item.type === 'function_call_output')
    return found && textOf(found.output)
  },
  events(_request, tool, args) {
    const item = tool
      ? { type: 'function_call', call_id: 'call_1', namespace: tool.namespace, name: tool.name, arguments: args }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'done' }] }
    return [
      { type: 'response.created', response: { id: 'resp_1' } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: 'resp_1' } },
    ]
  },
}

const PROTOCOLS = { '/v1/messages': anthropic, '/v1/responses': responses }

/** Starts the model, until `test` ends. Its `tool` and `result` fill in as the host shows them. */
export async function mockModel(test, toolName, toolArguments) {
  const model = {}
  const server = createServer(async (incoming, outgoing) => {
    const protocol = PROTOCOLS[incoming.url.split('?')[0]]
    if (!protocol || incoming.method !== 'POST') return outgoing.writeHead(404).end()
    const request = await json(incoming)
    const result = protocol.result(request)
    // Hosts also ask for titles, with no tools on offer.
    const tool = result === undefined ? protocol.offered(request)?.find(tool => tool.name?.endsWith(toolName)) : undefined
    model.tool ??= tool
    model.result ??= result
    const events = protocol.events(request, tool, JSON.stringify(toolArguments))
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' })
    outgoing.end(events.map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
  })
  await new Promise(listening => server.listen(0, '127.0.0.1', listening))
  test.after(() => server.close().closeAllConnections())
  model.origin = `http://127.0.0.1:${server.address().port}`
  return model
}
