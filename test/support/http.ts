import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { type RequestOptions, request as secureRequest } from 'node:https';
import { text } from 'node:stream/consumers';

type Options = RequestOptions & { body?: string };

/** Unlike `fetch`, it sends any Host, Origin and path, and reads nothing until it is asked to. */
export async function open(url: string, { body, ...options }: Options = {}): Promise<IncomingMessage> {
  const send = url.startsWith('https') ? secureRequest : plainRequest;
  const request = send(url, { method: body === undefined ? 'GET' : 'POST', agent: false, ...options }).end(body);
  const [response] = await once(request, 'response');
  request.on('error', () => {});
  return response;
}

export async function call(url: string, options?: Options) {
  const response = await open(url, options);
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

export function graphqlRequest(query: string, headers: object = {}): Options {
  const accept = query.startsWith('subscription') ? 'text/event-stream' : 'application/json';
  return { body: JSON.stringify({ query }), headers: { 'content-type': 'application/json', accept, ...headers } };
}

/** The value of one series of /metrics, such as `twin_gaps{cluster="a"}`. */
export async function metric(url: string, series: string): Promise<number | undefined> {
  const line = (await call(`${url}/metrics`)).text.split('\n').find((each) => each.startsWith(`${series} `));
  return line === undefined ? undefined : Number(line.slice(series.length));
}
