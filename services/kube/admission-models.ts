import { type Fields, fieldsOf, itemsOf, type Manifest, textOf } from './manifest.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';
import type { Ref } from './ref.js';
import { type Selector, selectorOf } from './selector.js';

export const GATEKEEPER_KINDS = [
  'MutatingWebhookConfiguration',
  'ValidatingWebhookConfiguration',
  'ValidatingAdmissionPolicyBinding',
] as const;
export type GatekeeperKind = (typeof GATEKEEPER_KINDS)[number];

/** One webhook, or the policy of a binding. */
export interface Gate {
  /** As the API server's refusals spell it. */
  readonly name: string;
  readonly namespaceSelector: Selector;
  readonly objectSelector: Selector;
  /** What gives the ruling: a webhook's Service, or the policy. */
  readonly judge?: Ref;
  /** What a binding hands its policy, taken to be a ConfigMap: only the policy says of which kind it is. */
  readonly parameters?: Ref;
}

/** An object that puts checks in front of the creation of others. */
export interface Gatekeeper extends Recorded<GatekeeperKind>, Metadata {
  readonly gates: readonly Gate[];
}

function gateOf(name: string, { namespaceSelector, objectSelector }: Fields, judge: Ref | undefined): Gate {
  return {
    name,
    namespaceSelector: selectorOf(namespaceSelector) ?? [],
    objectSelector: selectorOf(objectSelector) ?? [],
    judge,
  };
}

function webhookGate(webhook: Fields): Gate {
  const service = fieldsOf(fieldsOf(webhook.clientConfig).service);
  const name = textOf(service.name);
  const judge = name ? { kind: 'Service', namespace: textOf(service.namespace), name } : undefined;
  return gateOf(textOf(webhook.name) ?? '', webhook, judge);
}

function policyGate({ policyName, matchResources, paramRef }: Fields): Gate {
  const name = textOf(policyName) ?? '';
  const source = fieldsOf(paramRef);
  const sourceName = textOf(source.name);
  return {
    ...gateOf(name, fieldsOf(matchResources), { kind: 'ValidatingAdmissionPolicy', name }),
    parameters: sourceName ? { kind: 'ConfigMap', namespace: textOf(source.namespace), name: sourceName } : undefined,
  };
}

export function gatekeeperOf(kind: GatekeeperKind, manifest: Manifest, position: Position): Gatekeeper {
  const isBinding = kind === 'ValidatingAdmissionPolicyBinding';
  return modelWith(kind, manifest, position, {
    gates: isBinding ? [policyGate(fieldsOf(manifest.spec))] : itemsOf(manifest.webhooks).map(webhookGate),
  });
}
