import { type Fields, itemsOf, listOf } from '../../kube/index.js';
import { StatusError } from './protocol.js';
import type { Resource } from './resources.js';
import { either, flag, number, type Reader, text } from './tables/cells.js';

export interface FieldTerm {
  readonly field: string;
  readonly value: string;
  readonly isEqual: boolean;
  holds(object: Fields): boolean;
}

type Selectable = Readonly<Record<string, Reader>>;

function plain(...fields: string[]): Selectable {
  return Object.fromEntries(fields.map((field) => [field, text(`.${field}`)]));
}

const EVERY_KIND = plain('metadata.name', 'metadata.namespace');
const REPLICAS = { 'status.replicas': number('.status.replicas') };
const INVOLVED = ['kind', 'namespace', 'name', 'uid', 'apiVersion', 'resourceVersion', 'fieldPath'];

/** Any other field is refused, as by the API server: a misspelt one must not look like an empty list. */
const SELECTABLE: Readonly<Record<string, Selectable>> = {
  Pod: {
    ...plain('spec.nodeName', 'spec.restartPolicy', 'spec.schedulerName', 'spec.serviceAccountName'),
    ...plain('status.phase', 'status.podIP', 'status.nominatedNodeName'),
    'spec.hostNetwork': flag('.spec.hostNetwork'),
  },
  Event: {
    ...plain('reason', 'reportingComponent', 'type', ...INVOLVED.map((field) => `involvedObject.${field}`)),
    source: either(text('.source.component'), text('.reportingComponent')),
  },
  Node: { 'spec.unschedulable': flag('.spec.unschedulable') },
  Namespace: plain('status.phase'),
  Secret: plain('type'),
  Service: plain('spec.clusterIP', 'spec.type'),
  ReplicaSet: REPLICAS,
  ReplicationController: REPLICAS,
  Job: { 'status.successful': number('.status.succeeded') },
  CertificateSigningRequest: plain('spec.signerName'),
  ResourceSlice: plain('spec.nodeName', 'spec.driver'),
};

export function parseFieldSelector(selector: string, resource: Resource): FieldTerm[] {
  return (selector.match(/(?:\\.|[^,\\])+/gs) ?? []).map((term) => {
    const [, field = '', operator, escaped = ''] = /^([^=!]+)(==|=|!=)(.*)$/s.exec(term) ?? [];
    if (!operator) throw new StatusError('BadRequest', `invalid field selector: cannot read "${term}"`);
    const declared = itemsOf(resource.definition()?.selectableFields).map(({ jsonPath }) => String(jsonPath).slice(1));
    const readers = new Map(Object.entries({ ...EVERY_KIND, ...SELECTABLE[resource.id], ...plain(...declared) }));
    const read = readers.get(field);
    if (!read) {
      const known = listOf([...readers.keys()], readers.size);
      throw new StatusError('BadRequest', `field label not supported: ${field}. ${resource.plural} have ${known}.`);
    }
    const [value, isEqual] = [escaped.replace(/\\(.)/gs, '$1'), operator !== '!='];
    return {
      field,
      value,
      isEqual,
      holds: (object: Fields): boolean => (String(read(object, String)) === value) === isEqual,
    };
  });
}
