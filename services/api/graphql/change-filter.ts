import { InputError, kindNamed, RECORDED_KINDS } from '../../kube/index.js';
import type { EntryFilter } from '../../projector/index.js';
import type { ChangeFilter } from './generated/schema.js';

/** Takes kubectl's spellings. A typing slip is an error, not an empty answer; Secrets are simply never there. */
export function recordedKind(spelling: string): string {
  const kind = kindNamed(spelling);
  if (kind) return kind;
  if (/^(secret|configmap)s?$/i.test(spelling)) return spelling;
  const kinds = RECORDED_KINDS.map((info) => info.kind).join(', ');
  throw new InputError(`The twin records no kind "${spelling}". It records ${kinds}.`);
}

export function entryFilterOf(filter: ChangeFilter | undefined): EntryFilter {
  return { ...filter, kinds: filter?.kinds?.map(recordedKind) };
}
