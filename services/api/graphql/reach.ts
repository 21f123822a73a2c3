import type { GraphQLField, GraphQLFieldResolver, GraphQLObjectType } from 'graphql';
import {
  type Fields,
  fieldsOf,
  itemsIn,
  kindInfo,
  kindOf,
  resolveKind,
  STAND_IN_PREFIX,
  textOf,
} from '../../kube/index.js';
import { ForbiddenError } from '../access/caller.js';
import type { Sight } from '../access/sight.js';
import type { Context } from '../context.js';
import type { View } from '../view.js';
import type { Reach } from './generated/schema.js';

type Resolve = GraphQLFieldResolver<Record<string, unknown>, Context>;
type Field = GraphQLField<Record<string, unknown>, Context>;

/** Any other step, one that is added later too, is taken to change nodes. */
const NAMESPACED_STEPS: readonly string[] = ['apply', 'scale', 'evict', 'forceDelete', 'grow'];
const MANIFEST_ARGUMENTS: readonly string[] = ['apply', 'manifest'];
/** The types whose arguments name things. Their parent is a view; that of a subscription has yet to be chosen. */
const VIEW_TYPES: readonly string[] = ['Cluster', 'SimulatedCluster'];

function declaredOn({ astNode }: GraphQLObjectType | Field): Reach | undefined {
  const value = astNode?.directives?.find(({ name }) => name.value === 'scope')?.arguments?.[0]?.value;
  return value && 'value' in value ? (value.value as Reach) : undefined;
}

/** What `@scope` says. Code can read anything, so a field with a resolver must speak for itself. */
export function reachOf(type: GraphQLObjectType, field: Field): Reach | undefined {
  return declaredOn(field) ?? (field.resolve ? undefined : declaredOn(type));
}

function needsWholeCluster(what: string): ForbiddenError {
  return new ForbiddenError(`${what} needs the right to read the whole cluster.`);
}

function checkManifests(given: unknown, sight: Sight): void {
  for (const item of itemsIn(given)) {
    const { namespace, name } = fieldsOf(item.metadata);
    const kind = kindOf(item);
    if (kind === 'Namespace') sight.requireNamespace(textOf(name));
    else if (kindInfo(kind)?.namespaced === false) throw needsWholeCluster(`A change to a ${kind}`);
    else sight.requireNamespace(textOf(namespace) ?? 'default');
  }
}

/** An empty answer about another namespace would be a false all-clear, so it is refused. */
function checkNames(given: unknown, sight: Sight): void {
  if (typeof given === 'string' && given.includes(STAND_IN_PREFIX)) sight.requireNamespace(given);
  if (typeof given !== 'object' || given === null) return;
  for (const [name, value] of Object.entries(given)) {
    if (name === 'namespace') sight.requireNamespace(value ?? undefined);
    else if (MANIFEST_ARGUMENTS.includes(name)) checkManifests(value, sight);
    else checkNames(value, sight);
  }
}

function checkArguments(given: Fields, sight: Sight, view: View): void {
  for (const step of Array.isArray(given.steps) ? given.steps : [])
    for (const name of Object.keys(step))
      if (!NAMESPACED_STEPS.includes(name)) throw needsWholeCluster(`The step "${name}"`);
  checkNames(given, sight);
  const info = typeof given.kind === 'string' ? resolveKind(view.origin.history, given.kind) : undefined;
  const objection =
    info?.namespaced === false && info.kind !== 'Node' && sight.objectionTo(info.kind, undefined, textOf(given.name));
  if (objection) throw objection;
}

function viewFor(type: GraphQLObjectType, parent: unknown, given: Fields, context: Context): View | undefined {
  if (type.name === 'Subscription') return context.newest(context.feed.cursor?.cluster ?? textOf(given.cluster));
  return VIEW_TYPES.includes(type.name) ? (parent as View) : undefined;
}

/** Refuses a limited caller the field, or arguments that reach outside its namespaces. */
export function confined(type: GraphQLObjectType, field: Field, reach: Reach | undefined, resolve: Resolve): Resolve {
  const takesNames = field.args.length > 0 && [...VIEW_TYPES, 'Subscription'].includes(type.name);
  if (reach === 'NAMESPACE' && !takesNames) return resolve;
  return (parent, given, context, info) => {
    if (!context.caller.grants?.some(({ namespaces }) => namespaces)) return resolve(parent, given, context, info);
    const view = viewFor(type, parent, given, context);
    const sight = view && context.sightOf(view);
    // Where the cluster is not known, a limit in any cluster counts.
    if (reach !== 'NAMESPACE' && (!view || sight?.veil)) throw needsWholeCluster(`"${field.name}"`);
    if (view && sight?.veil) checkArguments(given, sight, view);
    return resolve(parent, given, context, info);
  };
}
