import {
  type GraphQLField,
  type GraphQLObjectType,
  getNamedType,
  isIntrospectionType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
} from 'graphql';
import { createSchema } from '../../services/api/graphql/schema.js';

export interface Team {
  readonly namespace: string;
  readonly workload: string;
  readonly pod: string;
  readonly node: string;
  readonly findingId?: string;
  readonly cascadeId?: string;
}

type Field = GraphQLField<unknown, unknown>;

const schema = createSchema();

export const EVERY_FIELD = Object.values(schema.getTypeMap()).flatMap((type) =>
  isObjectType(type) && !isIntrospectionType(type)
    ? Object.values(type.getFields()).map((field) => ({ id: `${type.name}.${field.name}`, field }))
    : [],
);

/** The ways to ask for a field. An argument that may be left out is, since that asks for the most. */
function argumentsOf(field: Field, { namespace, workload, pod, node, findingId = '', cascadeId = '' }: Team): string[] {
  const ownPod = `{namespace: "${namespace}", name: "${pod}"}`;
  const greedy = `{kind: "Pod", apiVersion: "v1", metadata: {name: "greedy", namespace: "${namespace}"},
    spec: {priority: 1000000, containers: [{name: "main", image: "greedy", resources: {requests: {memory: "3Gi"}}}]}}`;
  const subjects = [
    `kind: "Node", name: "${node}"`,
    `kind: "Namespace", name: "${namespace}"`,
    `kind: "Pod", namespace: "${namespace}", name: "${pod}"`,
    `kind: "Deployment", namespace: "${namespace}", name: "${workload}"`,
    ...['Deployment', 'Pod', 'Service', 'Namespace', 'PersistentVolume', 'PriorityClass', ''].map(
      (kind) => `kind: "${kind}", name: "absent"`,
    ),
  ];
  const special: Record<string, string[]> = {
    diagnosis: subjects,
    object: field.args.length > 0 ? subjects : [''],
    placement: [`pod: ${ownPod}`, `manifest: ${greedy}`],
    whatIf: [
      `steps: [{apply: ${greedy}}, {evict: ${ownPod}}]`,
      `steps: [{scale: {namespace: "${namespace}", workload: "${workload}", replicas: 30}}]`,
      `steps: [{grow: {pod: ${ownPod}, memory: "60Gi"}}]`,
      `steps: [{drain: "${node}"}]`,
    ],
    replay: ['from: {sequence: 1}, filter: {kinds: ["Namespace", "Node", "Deployment"]}'],
    drainPlan: [`nodes: ["${node}"]`],
    search: ['text: "", allKinds: true, first: 1000'],
    finding: [`id: "${findingId}"`],
    evictionCascade: [`id: "${cascadeId}"`],
  };
  const byName: Record<string, string> = {
    namespace: `"${namespace}"`,
    name: `"${{ pod, node }[field.name] ?? workload}"`,
    of: `{namespace: "${namespace}"}`,
    from: '{sequence: 1}',
    since: '{sequence: 1}',
    first: '25',
  };
  const written = field.args
    .filter((each) => isRequiredArgument(each) || each.name === 'since' || each.name === 'first')
    .map(({ name }) => `${name}: ${byName[name] ?? '"a"'}`);
  const after = field.args.some(({ name, type }) => name === 'after' && String(type) === 'SafeInt') ? ['after: 1'] : [];
  return special[field.name] ?? [[...written, ...after].join(', ')];
}

/** Queries and subscriptions that between them select every field. `selected` tells which they do. */
export function walkOf(team: Team) {
  /** A replay has a frame for every change. */
  let isLight = false;
  const selected = new Set<string>();

  function select(type: GraphQLObjectType, field: Field, written: string, opened: Set<string>): string {
    const inner = getNamedType(field.type);
    const head = `${field.name}${written && `(${written})`}`;
    selected.add(`${type.name}.${field.name}`);
    if (isLeafType(inner) || !isObjectType(inner)) return head;
    // Each type is opened once in a query. Met again, it gives its leaves.
    const isNew = !opened.has(inner.name) && !/Cluster$/.test(inner.name);
    opened.add(inner.name);
    const isWanted = (each: Field) =>
      /Cluster$/.test(inner.name) && inner.name !== 'ViewerCluster'
        ? /^(name|pods|map)$/.test(each.name) && !(isLight && each.name !== 'name')
        : isNew || isLeafType(getNamedType(each.type)) || /^(items|subject)$/.test(each.name);
    const fields = Object.values(inner.getFields()).filter(isWanted);
    const inside = fields.map((each) =>
      select(inner, each, argumentsOf(each, team)[0]!.replace(/first: \d+/, 'first: 3'), opened),
    );
    return `${head} { __typename ${inside.join(' ')} }`;
  }

  function each(typeName: string, wrap: (selection: string) => string): string[] {
    const type = schema.getType(typeName) as GraphQLObjectType;
    return Object.values(type.getFields()).flatMap((field) =>
      argumentsOf(field, team).map((written) => wrap(select(type, field, written, new Set()))),
    );
  }

  const scale = `{scale: {namespace: "${team.namespace}", workload: "${team.workload}", replicas: 9}}`;
  const queries = [
    ...each('Query', (selection) => `{ ${selection} }`),
    ...each('Cluster', (selection) => `{ cluster { ${selection} } }`),
    ...each('SimulatedCluster', (selection) => `{ cluster { whatIf(steps: [${scale}]) { after { ${selection} } } } }`),
  ];
  isLight = true;
  return { queries, subscriptions: each('Subscription', (selection) => `subscription { ${selection} }`), selected };
}
