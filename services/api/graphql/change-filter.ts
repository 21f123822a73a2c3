import { type History, requireKind } from '../../kube/index.js';
import type { EntryFilter } from '../../projector/index.js';
import type { ChangeFilter } from './generated/schema.js';

export function entryFilterOf(history: History, filter: ChangeFilter | undefined): EntryFilter {
  const { exceptKinds, ...rest } = filter ?? {};
  const kinds = filter?.kinds?.map((spelling) => requireKind(history, spelling).kind);
  if (!exceptKinds) return { ...rest, kinds };
  return { ...rest, kinds: (kinds ?? history.coverage().kinds).filter((kind) => !exceptKinds.includes(kind)) };
}
