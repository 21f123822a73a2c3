import {
  apiGroupOf,
  BUILT_IN_KINDS,
  customGroupOf,
  definedKindOf,
  type Fields,
  fieldsOf,
  guessedKindInfo,
  type KindInfo,
  numberOf,
  textOf,
} from '../../kube/index.js';
import type { LogEnd } from '../record/log-end.js';

/** What an audit event says of a request at every level, bodies aside. */
export interface Call {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** `dana`, or `dana (impersonated by lee)`. */
  readonly user?: string;
}

/** Their answers are computed, and never stored. */
const VIRTUAL_GROUP = /(?:^|\.)(?:authentication|authorization|metrics)\.k8s\.io$/;
const RBAC_GROUP = 'rbac.authorization.k8s.io';
const LONGEST_USER = 256;
const BUILT_IN_BY_RESOURCE: ReadonlyMap<string, KindInfo> = new Map(
  BUILT_IN_KINDS.flatMap((info): [string, KindInfo][] => [
    [`${info.plural}.${apiGroupOf(info.apiVersion)}`, info],
    ...(info.kind === 'Event' ? [['events.events.k8s.io', info] as [string, KindInfo]] : []),
    ...(/^(?:apps|networking)/.test(info.apiVersion)
      ? [[`${info.plural}.extensions`, info] as [string, KindInfo]]
      : []),
  ]),
);

function userOf({ user, impersonatedUser }: Fields): string | undefined {
  const [real, assumed] = [user, impersonatedUser].map((who) => textOf(fieldsOf(who).username)?.slice(0, LONGEST_USER));
  return real && assumed ? `${assumed} (impersonated by ${real})` : (assumed ?? real);
}

function isDryRun({ requestURI }: Fields, body: Fields): boolean {
  const listed = fieldsOf(body.deleteOptions ?? body).dryRun;
  return /[?&]dryRun=/.test(textOf(requestURI) ?? '') || (Array.isArray(listed) && listed.length > 0);
}

/** Undefined unless the API server carried the request out, on something that it stores. */
export function callOf(event: Fields): Call | undefined {
  const target = fieldsOf(event.objectRef);
  const [verb, resource, group = ''] = [event.verb, target.resource, target.apiGroup].map(textOf);
  const code = numberOf(fieldsOf(event.responseStatus).code) ?? 200;
  const body = fieldsOf(event.requestObject);
  if (event.stage !== 'ResponseComplete' || code >= 300 || !verb || !resource || isDryRun(event, body))
    return undefined;
  if (group !== RBAC_GROUP && VIRTUAL_GROUP.test(group)) return undefined;
  const isBinding = resource === 'bindings' && group === '';
  const nameIn = (object: unknown): string | undefined => textOf(fieldsOf(fieldsOf(object).metadata).name);
  return {
    verb,
    group,
    resource: isBinding ? 'pods' : resource,
    subresource: isBinding ? 'binding' : textOf(target.subresource),
    namespace: textOf(target.namespace),
    name: textOf(target.name) ?? nameIn(body) ?? nameIn(event.responseObject),
    user: userOf(event),
  };
}

export function builtInKindOf({ resource, group }: Call): KindInfo | undefined {
  return BUILT_IN_BY_RESOURCE.get(`${resource}.${group}`);
}

/** A request names a resource and not a kind. For a custom one its definition tells, or else an object of it. */
export function kindOfCall(call: Call, end: LogEnd): KindInfo | undefined {
  const { resource, group, namespace } = call;
  const builtIn = builtInKindOf(call);
  if (builtIn) return builtIn;
  const definition = end.lastVersion({ kind: 'CustomResourceDefinition', name: `${resource}.${group}` });
  const alike = end.knownKinds().filter((kind) => customGroupOf(kind) === group);
  return (
    (definition && definedKindOf(definition)) ??
    alike.map((kind) => guessedKindInfo(kind, namespace !== undefined)).find(({ plural }) => plural === resource)
  );
}
