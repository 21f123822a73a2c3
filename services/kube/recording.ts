import type { KindInfo } from './kinds.js';
import { type Fields, isFields, itemsOf, textOf, textsOf } from './manifest.js';

/** A kind that is left out or thinned, and why. */
export interface Omission {
  readonly kind: string;
  readonly reason: string;
}

/** What the recorder last said of its source and of its own work. An import says little of it. */
export interface Recording {
  readonly omissions?: readonly Omission[];
  /** Recorded kinds of which an import showed only some objects, so that the absence of one proves nothing. */
  readonly partial?: readonly string[];
  /** What discovery said of the recorded kinds. */
  readonly served?: readonly KindInfo[];
  /** The API server's answer to `/version`. */
  readonly serverVersion?: Fields;
  /** Absent when the whole cluster is watched. */
  readonly namespaces?: readonly string[];
  /** Why the log's times cannot be taken at their word. */
  readonly clockWarning?: string;
}

function servedKindOf(fields: Fields): KindInfo[] {
  const [kind, apiVersion, plural] = [fields.kind, fields.apiVersion, fields.plural].map(textOf);
  if (!kind || !apiVersion || !plural) return [];
  const names = { shortNames: textsOf(fields.shortNames), categories: textsOf(fields.categories) };
  return [{ kind, apiVersion, plural, namespaced: fields.namespaced === true, ...names }];
}

function omissionOf(fields: Fields): Omission[] {
  const [kind, reason] = [fields.kind, fields.reason].map(textOf);
  return kind && reason ? [{ kind, reason }] : [];
}

/** From a line of an export, which may have been edited. */
export function recordingOf({
  omissions,
  partial,
  served,
  serverVersion,
  namespaces,
  clockWarning,
}: Fields): Recording {
  return {
    ...(omissions !== undefined && { omissions: itemsOf(omissions).flatMap(omissionOf) }),
    ...(partial !== undefined && { partial: textsOf(partial) }),
    ...(served !== undefined && { served: itemsOf(served).flatMap(servedKindOf) }),
    ...(isFields(serverVersion) && { serverVersion }),
    ...(namespaces !== undefined && { namespaces: textsOf(namespaces) }),
    ...(typeof clockWarning === 'string' && { clockWarning }),
  };
}
