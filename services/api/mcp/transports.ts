import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { LIMITS } from '../limits.js';
import { createMcpServer, type McpSource } from './server.js';

/** `/mcp`. Each request stands alone: there are no sessions to keep, and any replica can answer. */
export async function serveMcpRequest(
  source: McpSource,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== 'POST') {
    response.writeHead(405, { allow: 'POST' }).end();
    return;
  }
  const server = createMcpServer(source);
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    maxRequestBodySize: LIMITS.bodyBytes,
  });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

/** Resolves once stdin has ended and every call is answered. */
export async function serveMcpOnStdio(source: McpSource): Promise<void> {
  await createMcpServer(source).connect(new StdioServerTransport());
  await once(process, 'beforeExit');
}
