import { type Fields, fieldsOf, textOf } from '../../kube/index.js';
import { StatusError } from './protocol.js';
import { READING_VERBS, type Resource, resourcesIn } from './resources.js';
import { notRecorded, type Scene } from './scene.js';

/** What a request wants, in the words of an access review. */
export interface Attributes {
  readonly verb?: string;
  readonly group?: string;
  readonly resource?: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

const NOT_RECORDED: Readonly<Record<string, string>> = {
  log: 'The twin does not record logs. Ask the cluster, or your log store.',
  exec: 'The twin holds records of pods, so there is nothing to run a command in.',
  attach: 'The twin holds records of pods, so there is nothing to attach to.',
  portforward: 'The twin holds records of pods, so there is no port to forward.',
};

export const READ_ONLY: string = 'The twin is a read-only record of the cluster. Nothing was changed.';

/** The resource, or why not. Requests and access reviews are both decided here, so a review cannot be wrong. */
export function decide(
  scene: Scene,
  { verb = '', group = '', resource, subresource, namespace, name }: Attributes,
): Resource | StatusError {
  if (subresource && Object.hasOwn(NOT_RECORDED, subresource))
    return new StatusError('MethodNotAllowed', NOT_RECORDED[subresource] as string);
  if (!READING_VERBS.includes(verb)) return new StatusError('MethodNotAllowed', READ_ONLY);
  if (subresource && subresource !== 'status')
    return new StatusError('MethodNotAllowed', `The twin does not record the subresource "${subresource}".`);
  const found = resourcesIn(scene.view).find((each) => each.group === group && each.plural === resource);
  if (!found) return notRecorded(scene, group, resource);
  const objection = scene.sight?.objectionTo(found.id, found.namespaced ? namespace : undefined, name);
  return objection ? new StatusError('Forbidden', objection.message) : found;
}

const PROTOBUF_MAGIC = 'k8s\0';

/** The length-delimited fields of a protobuf message, by number. */
function protobufFields(message: Buffer = Buffer.alloc(0)): Buffer[] {
  const fields: Buffer[] = [];
  let offset = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      const byte = message.readUInt8(offset++);
      value += (byte & 127) * scale;
      more = byte > 127;
    }
    return value;
  };
  while (offset < message.length) {
    const [tag, length] = [varint(), varint()];
    if (tag % 8 !== 2) continue;
    fields[tag >> 3] = message.subarray(offset, offset + length);
    offset += length;
  }
  return fields;
}

/** client-go sends a review as protobuf, and does not fall back on JSON. */
function specIn(bytes: Uint8Array = new Uint8Array(), isAboutRules: boolean = false): Fields {
  const body = Buffer.from(bytes);
  try {
    if (body.toString('latin1', 0, PROTOBUF_MAGIC.length) !== PROTOBUF_MAGIC)
      return fieldsOf(JSON.parse(body.toString()).spec);
    const [, first, second] = protobufFields(
      protobufFields(protobufFields(body.subarray(PROTOBUF_MAGIC.length))[2])[2],
    );
    if (isAboutRules) return { namespace: first?.toString() };
    const textsIn = (message?: Buffer): string[] => protobufFields(message).slice(0, 8).map(String);
    if (!first) return { nonResourceAttributes: { path: textsIn(second)[1], verb: textsIn(second)[2] } };
    const [, namespace, verb, group, version, resource, subresource, name] = textsIn(first);
    return { resourceAttributes: { namespace, verb, group, version, resource, subresource, name } };
  } catch {
    throw new StatusError('BadRequest', 'The body is not a review, in JSON or protobuf.');
  }
}

function accessReview(scene: Scene, body: Uint8Array | undefined): object {
  const spec = specIn(body);
  const { path, verb } = fieldsOf(spec.nonResourceAttributes);
  if (path)
    return {
      spec,
      status: { allowed: verb === 'get' && /^\/(apis?|version|healthz|livez|readyz)(\/|$)/.test(String(path)) },
    };
  const attributes = Object.entries(fieldsOf(spec.resourceAttributes)).map(([name, given]) => [name, textOf(given)]);
  const decision = decide(scene, Object.fromEntries(attributes));
  return {
    spec,
    status: decision instanceof StatusError ? { allowed: false, reason: decision.message } : { allowed: true },
  };
}

function rulesReview(scene: Scene, body: Uint8Array | undefined): object {
  const spec = specIn(body, true);
  const namespace = textOf(spec.namespace);
  const resourceRules = resourcesIn(scene.view)
    .filter(
      ({ group, plural }) =>
        !(decide(scene, { verb: 'list', group, resource: plural, namespace }) instanceof StatusError),
    )
    .map(({ group, plural }) => ({ verbs: READING_VERBS, apiGroups: [group], resources: [plural] }));
  return { spec, status: { resourceRules, nonResourceRules: [], incomplete: false } };
}

/** Undefined unless the path is that of a review. */
export function reviewAt(scene: Scene, path: readonly string[], body: Uint8Array | undefined): object | undefined {
  const apiVersion = 'authorization.k8s.io/v1';
  switch (path.join('/')) {
    case `apis/${apiVersion}/selfsubjectaccessreviews`:
      return { apiVersion, kind: 'SelfSubjectAccessReview', metadata: {}, ...accessReview(scene, body) };
    case `apis/${apiVersion}/selfsubjectrulesreviews`:
      return { apiVersion, kind: 'SelfSubjectRulesReview', metadata: {}, ...rulesReview(scene, body) };
    default:
      return undefined;
  }
}
