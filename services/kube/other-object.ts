import { type KindInfo, kindOf } from './kinds.js';
import { type Fields, fieldsOf, itemsOf, type Manifest, numberOf, textOf, textsOf, unlessEmpty } from './manifest.js';
import { type NodeCondition, nodeConditionOf } from './node.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';

/** An entry of `status.conditions`, which has one shape in every kind. */
export type StatusCondition = NodeCondition;

/** An object of a kind that has no model of its own. `History.manifestOf` gives the rest. */
export interface OtherObject<Kind extends string = string> extends Recorded<Kind>, Metadata {
  readonly apiVersion?: string;
  readonly generation?: number;
  readonly observedGeneration?: number;
  readonly conditions?: readonly StatusCondition[];
}

function ownFieldsOf(manifest: Manifest): Omit<OtherObject, keyof Recorded<string> | keyof Metadata> {
  const status = fieldsOf(manifest.status);
  const conditions = itemsOf(status.conditions);
  // Many operators say what they have seen only in each condition.
  const observed = conditions.flatMap(({ observedGeneration }) => numberOf(observedGeneration) ?? []);
  return {
    apiVersion: textOf(manifest.apiVersion),
    generation: numberOf(manifest.metadata.generation),
    observedGeneration: numberOf(status.observedGeneration) ?? observed.sort((a, b) => a - b).at(-1),
    conditions: unlessEmpty(conditions.map(nodeConditionOf)),
  };
}

export function otherObjectOf<Kind extends string>(
  kind: Kind,
  manifest: Manifest,
  position: Position,
): OtherObject<Kind> {
  return modelWith(kind, manifest, position, ownFieldsOf(manifest));
}

export interface KindDefinition extends OtherObject<'CustomResourceDefinition'> {
  readonly defines?: KindInfo;
}

/** The kind that a CustomResourceDefinition defines, in the version that is stored. */
export function definedKindOf(definition: Fields): KindInfo | undefined {
  const { group, names, scope, version, versions } = fieldsOf(definition.spec);
  const { kind, plural, singular, shortNames } = fieldsOf(names);
  if (!textOf(group) || !textOf(kind) || typeof plural !== 'string') return undefined;
  const served = itemsOf(versions).filter((each) => each.served !== false);
  const apiVersion = `${group}/${textOf((served.find(({ storage }) => storage) ?? served[0])?.name ?? version) ?? 'v1'}`;
  const isUsualSingular = singular === String(kind).toLowerCase();
  return {
    kind: kindOf({ kind, apiVersion }),
    apiVersion,
    plural,
    namespaced: scope !== 'Cluster',
    shortNames: [...textsOf(shortNames), ...(isUsualSingular ? [] : textsOf([singular]))],
  };
}

export function kindDefinitionOf(manifest: Manifest, position: Position): KindDefinition {
  const own = { ...ownFieldsOf(manifest), defines: definedKindOf(manifest) };
  return modelWith('CustomResourceDefinition', manifest, position, own);
}
