import { hash } from 'node:crypto';
import {
  type Fields,
  isFields,
  type Model,
  NAMESPACE_NAME_LABEL,
  qualifiedName,
  type Ref,
  STAND_IN_PREFIX,
} from '../../kube/index.js';

/** Texts from a fixed vocabulary, or that name what all namespaces share. */
const PLAIN_FIELD =
  /^(?:kind|apiVersion|phase|qosClass|type|status|role|use|action|protocol|ip|strategy|signal|restartPolicy|accessModes|volumeTypes|(?:nominatedN|n)odeName|className|csiDriver|schedulerName|topologyKey|(?:r|\w+R)eason)$/;
/** What the scheduler matches across namespaces. It stays as it is, and no field of the API shows it. */
const MATCHED_FIELD = /^(?:labels|tolerations|namespaces|matchLabelKeys)$/;
const MESSAGE_FIELD = /^(?:m|\w+M)essage$/;
/** A count, a switch or a random uid names nothing. */
const NAMELESS = /^(?:-?\d{0,9}%?|true|false|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;
/** A StatefulSet finds its pods by this. */
const ORDINAL = /-\d{1,4}$/;
const ALIAS = new RegExp(`${STAND_IN_PREFIX}[\\da-f]{12}`, 'g');

const QUANTITY = String.raw`\d[\d.]*[A-Za-z]{0,2}`;
/** What reasoning reads in the words of a kubelet or a scheduler. None of it holds a name. */
const STOCK_PHRASES = new RegExp(
  [
    String.raw`^Pod was rejected|^Pod The node (?=\w)|The node had condition: \[\w+Pressure\]`,
    String.raw`(?:The node was )?low on resource: \[?(?:memory|pids?|ephemeral-storage|inodes|nodefs|imagefs|containerfs|disk)`,
    `Threshold quantity: ${QUANTITY}, available: ${QUANTITY}`,
    `was using ${QUANTITY},(?: (?:request is|which exceeds its request of) ${QUANTITY})?`,
    'exceeded its local ephemeral storage limit|exceeds the (?:total )?limit',
    'node shutdown|node is shutting down|admit critical pod|preempting to accommodate a higher priority pod',
    String.raw`^Preempted by pod [\da-f-]{36} on node \S+|System OOM encountered`,
    String.raw`\d+/\d+ nodes are available|\d+ Insufficient (?:cpu|memory)`,
  ].join('|'),
  'g',
);
const WITHHELD = 'details withheld';

export function stockPhrasesIn(message: string): string {
  const phrases = message.match(STOCK_PHRASES)?.map((phrase) => phrase.replace(/^was using/, 'A container $&'));
  return phrases?.join('. ') ?? WITHHELD;
}

/**
 * Makes what another namespace's objects are to a limited caller: the same sizes, times and states, under other names.
 * Every text is replaced unless it is listed above, so a field that a model gains is withheld from the start.
 */
export class StandIns {
  private readonly aliases = new Map<string, string>();
  private readonly realNames = new Map<string, string>();
  /** Replicas that share a spec have stand-ins that share one. */
  private readonly made = new WeakMap<object, unknown>();

  constructor(private readonly key: string) {}

  get size(): number {
    return this.aliases.size;
  }

  aliasOf(name: string): string {
    const known = this.aliases.get(name);
    if (known) return known;
    const stem = name.replace(ORDINAL, '');
    const alias = STAND_IN_PREFIX + hash('sha256', `${stem}\0${this.key}`).slice(0, 12);
    const whole = alias + name.slice(stem.length);
    this.realNames.set(alias, stem).set(whole, name);
    this.aliases.set(name, whole);
    return whole;
  }

  /** A name, a uid or a scope as the history knows it. */
  real<Text extends string | undefined>(text: Text): Text {
    const known = text === undefined ? undefined : this.realNames.get(text);
    if (known !== undefined || !text?.includes(STAND_IN_PREFIX)) return (known ?? text) as Text;
    return text.replace(ALIAS, (alias) => this.realNames.get(alias) ?? alias) as Text;
  }

  realRef<Kind extends string>({ kind, namespace, name }: Ref<Kind>): Ref<Kind> {
    return { kind, namespace: this.real(namespace), name: this.real(name) };
  }

  ofModel<Of extends Model>(model: Of): Of {
    const known = this.made.get(model);
    if (known && model.kind !== 'Namespace') return known as Of;
    const standIn = this.of(model);
    // A rule can name a namespace, and the scheduler then finds it by this label.
    if (model.kind === 'Namespace')
      Object.assign(standIn, { labels: { ...model.labels, [NAMESPACE_NAME_LABEL]: model.name } });
    return standIn;
  }

  of<Value>(value: Value, field: string = ''): Value {
    if (typeof value === 'string') return this.ofText(value, field) as Value;
    if (typeof value !== 'object' || value === null || (MATCHED_FIELD.test(field) && !isSelector(value))) return value;
    let standIn = this.made.get(value);
    if (!standIn) {
      standIn = Array.isArray(value) ? value.map((item) => this.of(item, field)) : this.ofFields(value as Fields);
      this.made.set(value, standIn);
    }
    return standIn as Value;
  }

  private ofFields(fields: Fields): Fields {
    if (fields.kind === 'Node') return fields;
    if (isRequirement(fields)) return { ...fields, isWithheld: true };
    const standIn = { ...fields };
    for (const field in fields) standIn[field] = this.of(fields[field], field);
    return standIn;
  }

  private ofText(text: string, field: string): string {
    if (field === 'name' || field === 'namespace') return this.aliasOf(text);
    if (PLAIN_FIELD.test(field) || NAMELESS.test(text)) return text;
    if (MESSAGE_FIELD.test(field)) return stockPhrasesIn(text);
    if (field === 'summary') return WITHHELD;
    if (field !== 'claimedBy') return this.aliasOf(text);
    const [namespace, name = ''] = text.split('/');
    return qualifiedName(this.of({ kind: 'PersistentVolumeClaim', namespace, name }));
  }
}

function isRequirement(value: unknown): boolean {
  return isFields(value) && 'operator' in value && 'key' in value && 'values' in value;
}

/** A node selector's term has `labels` too. */
function isSelector(value: object): boolean {
  return Array.isArray(value) && isRequirement(value[0]);
}
