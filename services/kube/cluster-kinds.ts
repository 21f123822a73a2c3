import { InputError } from './errors.js';
import type { History } from './history.js';
import { BUILT_IN_KINDS, guessedKindInfo, isSpellingOf, type KindInfo, kindInfo } from './kinds.js';

/** Those that discovery or a recorded definition names, and those of which only objects were recorded. */
function customKindsOf(history: History): KindInfo[] {
  const { state } = history;
  const definitions = state.list('CustomResourceDefinition').flatMap(({ defines }) => defines ?? []);
  const served = history.recording().served?.filter(({ kind }) => !kindInfo(kind)) ?? [];
  const defined = new Map([...definitions, ...served].map((info) => [info.kind, info]));
  const others = history.coverage().kinds.filter((kind) => !kindInfo(kind) && !defined.has(kind));
  return [
    ...defined.values(),
    ...others.map((kind) => {
      const [sample] = state.list(kind);
      if (!sample || !('apiVersion' in sample)) return guessedKindInfo(kind);
      return guessedKindInfo(kind, sample.namespace !== undefined, sample.apiVersion);
    }),
  ];
}

/** Every kind that this cluster is known to have, recorded or not: `state.covers` tells which are. */
export function kindsOf(history: History): KindInfo[] {
  const served = new Map(history.recording().served?.map((info) => [info.kind, info]));
  return [...BUILT_IN_KINDS.map((info) => served.get(info.kind) ?? info), ...customKindsOf(history)];
}

/** The kind that kubectl would take this spelling for. A built-in kind goes first; between two others it throws. */
export function resolveKind(history: History, spelling: string): KindInfo | undefined {
  const builtIn = BUILT_IN_KINDS.find((info) => isSpellingOf(info, spelling));
  if (builtIn) return builtIn;
  const found = customKindsOf(history).filter((info) => isSpellingOf(info, spelling));
  const exact = found.find(({ kind }) => kind === spelling);
  if (exact || found.length <= 1) return exact ?? found[0];
  throw new InputError(`"${spelling}" is ambiguous. Name one of: ${found.map(({ kind }) => kind).join(', ')}.`);
}

/** As `resolveKind`. A slip of typing is an error, not an empty answer. */
export function requireKind(history: History, spelling: string): KindInfo {
  const found = resolveKind(history, spelling);
  if (found) return found;
  throw new InputError(`The twin records no kind "${spelling}". It records ${history.coverage().kinds.join(', ')}.`);
}
