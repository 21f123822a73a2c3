// Transpiles services/ into dist/, file by file, so that a command loads only what it uses. Types are checked apart.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const sources = readdirSync(join(root, 'services'), { recursive: true })
  .filter((path) => path.endsWith('.ts') && !path.startsWith('console'))
  .map((path) => join(root, 'services', path));

const { outputFiles } = await build({
  entryPoints: sources,
  outbase: join(root, 'services'),
  outdir: join(root, 'dist'),
  format: 'esm',
  target: 'node20',
  write: false,
});

for (const { path, text } of outputFiles) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  mkdirSync(dirname(path), { recursive: true });
  // A rename, so that a twin that is starting never reads half a file.
  writeFileSync(`${path}.${process.pid}`, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}
