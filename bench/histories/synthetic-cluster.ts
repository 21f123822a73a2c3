import { Dice } from './dice.js';
import { REPLICAS, TEMPLATES, type Template } from './templates.js';

export const START_MS = Date.parse('2026-01-01T00:00:00Z');
const NODE_MEBIBYTES = 128 * 1024;

type Values = Record<string, any>;

export const toSeconds = (timeMs: number) => new Date(timeMs).toISOString().replace(/\.\d+Z/, 'Z');
const mebibytesOf = (app: Values) => Number.parseInt(app.memory, 10) + 64;

/** Makes the lines of a recording: real objects, with other names in them. Every tenth node joins empty and stays so. */
export class SyntheticCluster {
  readonly dice = new Dice();
  readonly nodes: Values[];
  readonly busyNodes: Values[];
  readonly pods: Values[];
  clockMs = START_MS;
  private version = 1000;
  private readonly spaces: Values[];
  private readonly apps: Values[];
  private readonly freeMebibytes = new Map<string, number>();

  constructor(nodeCount: number, podCount: number) {
    const { dice } = this;
    const creationTimestamp = toSeconds(START_MS - 86_400_000);
    this.nodes = Array.from({ length: nodeCount }, (_, n) => this.newNode(n, creationTimestamp));
    this.busyNodes = this.nodes.filter((_, n) => n % 10 !== 9);
    this.spaces = Array.from({ length: Math.ceil(podCount / 200) }, (_, n) => ({
      space: `team-${n}`,
      spaceUid: dice.uuid(),
      creationTimestamp,
    }));
    this.apps = Array.from({ length: podCount / REPLICAS }, (_, n) => ({
      ...this.spaces[n % this.spaces.length],
      ...{ app: `app-${n}`, hash: dice.word(10), appUid: dice.uuid(), setUid: dice.uuid() },
      ...{ cpu: `${dice.pick([100, 250, 500, 750])}m`, memory: `${dice.pick([500, 1500, 3000, 5000, 7000])}Mi` },
      ...{ salt0: dice.hex(8), salt1: dice.hex(12), salt2: dice.word(6), salt3: dice.hex(40), salt4: dice.word(12) },
    }));
    this.pods = this.apps.flatMap((app) => Array.from({ length: REPLICAS }, () => this.newPod(app, creationTimestamp)));
  }

  newNode(n: number, creationTimestamp: string): Values {
    this.freeMebibytes.set(`node-${n}`, NODE_MEBIBYTES);
    return { node: `node-${n}`, zone: `zone-${n % 3}`, nodeUid: this.dice.uuid(), creationTimestamp };
  }

  *opening(): Generator<string> {
    const { namespace, node, fullApp, fullSet, running } = TEMPLATES;
    const groups = [
      [namespace, this.spaces],
      [node, this.nodes],
      [fullApp, this.apps],
      [fullSet, this.apps],
      [running, this.pods],
    ] as const;
    for (const [template, all] of groups) for (const values of all) yield this.line(template, values, 'ADDED');
  }

  /** The fourteen changes by which one pod gives way to another. */
  *replacement(index: number, how: Template = TEMPLATES.terminating): Generator<string> {
    const old: Values = { ...this.pods[index], deletionTimestamp: toSeconds(this.clockMs + 30_000) };
    const { owner } = old;
    const next = this.newPod(owner, toSeconds(this.clockMs));
    this.pods[index] = next;
    this.freeMebibytes.set(old.node, this.freeMebibytes.get(old.node)! + mebibytesOf(old));
    const steps = {
      killing: old,
      created: next,
      degradedSet: owner,
      degradedApp: owner,
      bound: next,
      scheduled: next,
      starting: next,
    };
    const rest = { stopped: old, deleted: old, started: next, running: next, fullSet: owner, fullApp: owner };
    this.clockMs += 10;
    yield this.line(how, old);
    for (const [name, values] of Object.entries({ ...steps, ...rest })) {
      this.clockMs += 10;
      yield this.line(TEMPLATES[name as keyof typeof TEMPLATES], values);
    }
  }

  line({ parts, type: recordedType }: Template, values: Values, type = recordedType): string {
    const time = new Date(this.clockMs).toISOString();
    const fresh: Values = {
      version: ++this.version,
      now: toSeconds(this.clockMs),
      microNow: time.replace('Z', '000Z'),
      eventId: this.dice.hex(16),
      eventUid: this.dice.uuid(),
    };
    const object = parts.map((part, index) => (index % 2 ? (fresh[part] ?? values[part]) : part)).join('');
    return `{"time":"${time}","type":"${type}","object":${object}}\n`;
  }

  private newPod(app: Values, creationTimestamp: string): Values {
    const { dice } = this;
    return {
      ...app,
      ...{
        owner: app,
        node: this.place(app),
        pod: `${app.app}-${app.hash}-${dice.word(5)}`,
        podUid: dice.uuid(),
        creationTimestamp,
      },
      ...{
        volume: `kube-api-access-${dice.word(5)}`,
        ip: `198.${18 + dice.below(2)}.${dice.below(256)}.${dice.below(256)}`,
      },
    };
  }

  private place(app: Values): string {
    for (let tries = 0; tries < 1000; tries++) {
      const { node } = this.dice.pick(this.busyNodes);
      const left = this.freeMebibytes.get(node)! - mebibytesOf(app);
      if (left < 0) continue;
      this.freeMebibytes.set(node, left);
      return node;
    }
    throw new Error('The nodes are full: use at most 30 pods for each node.');
  }
}
