import { type History, requireKind } from '../../kube/index.js';
import type { EntryFilter } from '../../projector/index.js';
import type { ChangeFilter } from './generated/schema.js';

export function entryFilterOf(history: History, filter: ChangeFilter | undefined): EntryFilter {
  return { ...filter, kinds: filter?.kinds?.map((spelling) => requireKind(history, spelling).kind) };
}
