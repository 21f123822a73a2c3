import { kindInfo, qualifiedName } from '../kube/index.js';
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

export const CHANGE_FIELDS: string = 'sequence time type subject { kind group namespace name } summary actor';

export interface ShownChange {
  readonly sequence: number;
  readonly time: string;
  readonly type: string;
  readonly subject: {
    readonly kind: string;
    readonly group?: string | null;
    readonly namespace: string | null;
    readonly name: string;
  };
  readonly summary: string;
  readonly actor: string | null;
}

export function changeFilterOf({ kind, namespace, name, node }: Values<typeof CHANGE_FILTER_OPTIONS>): object {
  return { kinds: kind, namespace, name, node };
}

/** `pod shop/web-1`. An Event's own name is noise: its summary says what it is about. */
export function subjectText({ subject: { kind, group, namespace, name } }: ShownChange): string {
  if (kind === 'Event' && !group) return `event ${namespace ?? ''}`.trim();
  // Knative has a Service, and Longhorn a Node.
  return `${kind.toLowerCase()}${group && kindInfo(kind) ? `.${group}` : ''} ${qualifiedName({ namespace: namespace ?? undefined, name })}`;
}
