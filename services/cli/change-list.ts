import { kindInfo, qualifiedName } from '../kube/index.js';
import type { ChangeFilter, ShownChangeFragment } from './generated/operations.js';
import { type Option, option, type Values } from './option.js';
import { commaSeparated, text } from './parsers.js';
import { NAMESPACE } from './reading.js';

export const NODE: Option<string | undefined> = option('--node <name>', 'only what is on this node', text);

export const CHANGE_FILTER_OPTIONS = {
  kind: option('--kind <kinds>', 'only these kinds, as pods,deploy,Node', commaSeparated(text)),
  namespace: NAMESPACE,
  name: option('--name <name>', 'only objects of this name', text),
  node: NODE,
} as const;

export function changeFilterOf({ kind, namespace, name, node }: Values<typeof CHANGE_FILTER_OPTIONS>): ChangeFilter {
  return { kinds: kind, namespace, name, node };
}

/** `pod shop/web-1`. An Event's own name is noise: its summary says what it is about. */
export function subjectText({ subject: { kind, group, namespace, name } }: ShownChangeFragment): string {
  if (kind === 'Event' && !group) return `event ${namespace ?? ''}`.trim();
  // Knative has a Service, and Longhorn a Node.
  return `${kind.toLowerCase()}${group && kindInfo(kind) ? `.${group}` : ''} ${qualifiedName({ namespace: namespace ?? undefined, name })}`;
}
