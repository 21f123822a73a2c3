import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { type Fields, fieldsOf, InputError, isFields, itemsOf, messageOf, textOf } from '../../../kube/index.js';

/** Entries by name, with their file paths made absolute. */
export interface Kubeconfig {
  currentContext?: string;
  readonly clusters: Map<string, Fields>;
  readonly users: Map<string, Fields>;
  readonly contexts: Map<string, Fields>;
}

const SECTIONS = [
  ['clusters', 'cluster'],
  ['users', 'user'],
  ['contexts', 'context'],
] as const;
const PATH_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'] as const;

/** Merges as kubectl does: the first file to set the current context, or an entry of some name, wins. */
export async function readKubeconfig(files: readonly string[]): Promise<Kubeconfig> {
  const merged: Kubeconfig = { clusters: new Map(), users: new Map(), contexts: new Map() };
  for (const file of files) {
    const document = await readDocument(file);
    merged.currentContext ??= textOf(document['current-context']);
    for (const [section, member] of SECTIONS) {
      for (const entry of itemsOf(document[section])) {
        const name = textOf(entry.name);
        if (name === undefined || merged[section].has(name)) continue;
        merged[section].set(name, withAbsolutePaths(fieldsOf(entry[member]), dirname(file)));
      }
    }
  }
  return merged;
}

async function readDocument(file: string): Promise<Fields> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new InputError(`Cannot read the kubeconfig ${file}: ${messageOf(error)}`);
  });
  const [{ parseDocument }, { decodeBuffer }] = await Promise.all([import('yaml'), import('encoding-sniffer')]);
  const text = decodeBuffer(bytes, { defaultEncoding: 'utf-8', maxBytes: 3 });
  const document = parseDocument(text, { version: '1.1', uniqueKeys: false });
  const [fault] = document.errors;
  // The parser's own message quotes the line, which may hold a token.
  if (fault) throw new InputError(`The kubeconfig ${file} is not valid YAML, at line ${fault.linePos?.[0].line ?? 1}.`);
  const content: unknown = document.toJS() ?? {};
  if (isFields(content) && (content.kind ?? 'Config') === 'Config') return content;
  throw new InputError(`${file} is not a kubeconfig: expected YAML with clusters, users and contexts.`);
}

function withAbsolutePaths(entry: Fields, folder: string): Fields {
  const resolved = { ...entry };
  for (const field of PATH_FIELDS) {
    const path = textOf(entry[field]);
    if (path !== undefined) resolved[field] = resolve(folder, path);
  }
  const command = textOf(fieldsOf(entry.exec).command);
  // A bare command is looked up on PATH.
  if (command !== undefined && /[/\\]/.test(command)) {
    resolved.exec = { ...fieldsOf(entry.exec), command: resolve(folder, command) };
  }
  return resolved;
}
