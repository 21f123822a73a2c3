import { createReadStream, existsSync, readdirSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

const CONSOLE_FOLDER = fileURLToPath(new URL('../../../dist/console', import.meta.url));

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
};

const EVERY_PAGE_POLICY =
  "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const CONSOLE_POLICY = `${EVERY_PAGE_POLICY}; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'`;
/** GraphiQL is one page with everything inline. It still cannot reach another host. */
const GRAPHIQL_POLICY = `${EVERY_PAGE_POLICY}; script-src 'unsafe-inline' blob:; worker-src blob:; style-src 'unsafe-inline'; img-src data:; font-src data:`;

/** GraphiQL's history keeps headers whatever it is told. So it gets the tab's storage, and what it kept before goes. */
const FORGETFUL_STORAGE = `<script>
  for (const key of Object.keys(localStorage)) if (key.startsWith('graphiql:')) localStorage.removeItem(key);
  Object.defineProperty(window, 'localStorage', { value: sessionStorage });
</script>`;

const FIRST_QUERY = `# Ctrl-Enter runs this.
# A token goes under Headers, as
# {"Authorization": "Bearer TOKEN"}
{
  clusters {
    name
    time
    findings(minSeverity: WARNING) {
      items { severity kind summary remedy }
    }
  }
}
`;

/** A path is looked up among the files that exist, never joined to the folder, so none leads out of it. */
function consoleFile(pathname: string): string | undefined {
  if (!existsSync(CONSOLE_FOLDER)) return undefined;
  const wanted = pathname === '/' ? 'index.html' : pathname.slice(1);
  return readdirSync(CONSOLE_FOLDER, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
    .find((path) => relative(CONSOLE_FOLDER, path).replaceAll(sep, '/') === wanted);
}

/** False when the console has no such file. */
export async function sendConsoleFile(pathname: string, response: ServerResponse): Promise<boolean> {
  const path = consoleFile(pathname);
  if (!path) return false;
  response.writeHead(200, {
    'content-type': CONTENT_TYPES[extname(path)] ?? 'application/octet-stream',
    'content-security-policy': CONSOLE_POLICY,
    // The names of assets hold a digest of their content.
    'cache-control': pathname.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-cache',
  });
  await pipeline(createReadStream(path), response).catch(() => response.destroy());
  return true;
}

export function wantsGraphiql({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && (headers.accept ?? '').includes('text/html');
}

let graphiqlPage: Promise<Buffer> | undefined;

/** The page is 9 MB, so it is loaded when first asked for. */
export async function sendGraphiql(response: ServerResponse): Promise<void> {
  graphiqlPage ??= import('@graphql-yoga/render-graphiql').then(({ renderGraphiQL }) =>
    Buffer.from(
      renderGraphiQL({
        title: 'cluster-twin',
        defaultQuery: FIRST_QUERY,
        subscriptionsProtocol: 'SSE',
        shouldPersistHeaders: false,
      }).replace('</head>', `${FORGETFUL_STORAGE}</head>`),
    ),
  );
  const page = await graphiqlPage;
  response.writeHead(200, { 'content-type': CONTENT_TYPES['.html'], 'content-security-policy': GRAPHIQL_POLICY });
  response.end(page);
}
