import type { FieldChange } from './field-changes.js';
import type { ChangeType, Json } from './history.js';
import type { Position } from './recorded.js';
import type { Ref } from './ref.js';

export type Gesture = 'restart' | 'rollback' | 'scale' | 'autoscale';

/** Something that a person or a pipeline did, as opposed to what a controller did in answer. */
export interface Edit extends Position {
  /** A deletion is dated when it was asked for, though the object may linger. */
  readonly type: ChangeType;
  readonly subject: Ref;
  readonly summary: string;
  /** The field manager that wrote these fields, where the object shows it. */
  readonly actor?: string;
  /** Who made the request, where an audit log tells. */
  readonly user?: string;
  /** Empty for a creation and a deletion: `fieldChangesBetween` lists those of the manifest. */
  readonly fields: readonly FieldChange[];
  readonly gesture?: Gesture;
  /** Learnt from a list or a dump: it happened at some unknown earlier time. */
  readonly listed?: true;
}

const HAND_OR_PIPELINE =
  /^(?:kubectl|oc$|k9s|lens|headlamp|dashboard|Mozilla|curl|helm|argocd|kustomize-controller|flux|terraform|HashiCorp|pulumi|kapp|skaffold|tilt|ansible|spinnaker|werf|fleetagent)/i;
const KUBERNETES_ITSELF =
  /^(?:kubelet$|kube-(?:controller-manager|scheduler|apiserver)$|k3s$|[\w-]*cloud-(?:controller|node)-manager$|clusterrole-aggregation-controller$|api-priority-and-fairness-|system:(?:node:|kube-|apiserver$|cloud-controller|serviceaccount:kube-system:(?:[\w-]+-controller|generic-garbage-collector|pod-garbage-collector|horizontal-pod-autoscaler|persistent-volume-binder|root-ca-cert-publisher)$))/;

/** A manager that is known to act for people, or a user who is no part of the cluster. */
export function isHandOrPipeline(actor: string | undefined, user?: string): boolean {
  return HAND_OR_PIPELINE.test(actor ?? '') || (user !== undefined && !/^(?:system|eks):/.test(user));
}

/** Takes a field manager or a user. */
export function isKubernetesItself(name: string | undefined): boolean {
  return KUBERNETES_ITSELF.test(name ?? '') && !HAND_OR_PIPELINE.test(name?.split(':').at(-1) ?? '');
}

const MOST_PHRASES = 3;
const LONGEST_SHOWN_VALUE = 80;

/** Tried in turn on a path, they leave what an operator would call the field. */
const ABBREVIATIONS: readonly (readonly [RegExp, string])[] = [
  [/^spec\.(?:jobTemplate\.spec\.)?template\.metadata\./, 'pod '],
  [/^(?:spec\.(?:jobTemplate\.spec\.)?(?:template\.spec\.)?|metadata\.)/, ''],
  [/^containers\[[^\]]*\]\.(?:resources\.)?/, ''],
  [/^(env|taint)s?\[([^\]]*)\]\.(?:value|effect|name|key)$/, '$1 $2'],
  [/^((?:pod )?(?:label|annotation))s(?:\.(.*)|\[(.*)\])$/, '$1 $2$3'],
  [/^(?:data|binaryData)(?:\.(.*)|\[(.*)\])$/, 'key $1$2'],
];

function shown(value: Json): string {
  const text = typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
  return text.length > LONGEST_SHOWN_VALUE ? `${text.slice(0, LONGEST_SHOWN_VALUE - 1)}…` : text;
}

function phraseOf({ path, type, from, to, hidden, unsure }: FieldChange): string {
  const name = ABBREVIATIONS.reduce((text, [long, short]) => text.replace(long, short), path);
  if (path === 'spec.unschedulable') return to ? 'cordoned' : 'uncordoned';
  if (unsure) return `a hidden value${path && ` in ${path}`} may have changed`;
  if (hidden) return type === 'removed' ? `${name} removed` : `${name} ${type} (value hidden)`;
  if (type === 'changed') return `${name} ${shown(from)} → ${shown(to)}`;
  if (name.startsWith('taint ')) return `${name} ${type}`;
  return type === 'added' ? `${name} set to ${shown(to)}` : `${name} removed (was ${shown(from)})`;
}

/** `image api:1 → api:2, env DATABASE_URL changed (value hidden)`. Labels and annotations come last. */
export function describeFields(fields: readonly FieldChange[]): string {
  const isAside = ({ path }: FieldChange): number => Number(/(?:^|\.)metadata\./.test(path));
  const phrases = [...new Set([...fields].sort((a, b) => isAside(a) - isAside(b)).map(phraseOf))];
  const rest = phrases.length > MOST_PHRASES + 1 ? phrases.splice(MOST_PHRASES).length : 0;
  return `${phrases.join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`.replace(/\s+/g, ' ');
}

export function describeEdit({ type, subject, fields, gesture, listed }: Omit<Edit, 'summary'>): string {
  const late = listed ? ' (seen late: it happened earlier)' : '';
  if (type === 'ADDED') return `created${late}`;
  if (type === 'DELETED' && gesture === 'autoscale') return `removed by an autoscaler${late}`;
  if (type === 'DELETED') return `deleted${subject.kind === 'Namespace' ? ', with everything in it' : ''}${late}`;
  const [{ from = 0, to = 0 } = {}] = fields;
  switch (gesture) {
    case 'restart':
      return `restarted${late}`;
    case 'rollback':
      return `rolled back: ${describeFields(fields)}${late}`;
    case 'scale':
      return `scaled ${from} → ${to}${late}`;
    case 'autoscale':
      return `scaled ${from} → ${to} by an autoscaler${late}`;
    default:
      return `${describeFields(fields)}${late}`;
  }
}
