import {
  type ClusterState,
  countOf,
  customGroupOf,
  fieldsOf,
  isController,
  keyOf,
  kindInfo,
  kindOf,
  type Manifest,
  type Model,
  modelOf,
  textOf,
  workloadName,
} from '../../kube/index.js';
import { refusalToCreate } from '../admission/admit.js';
import { manifestsIn } from '../manifests/objects.js';
import { applyController, applyPod, removeEarlierRun } from '../manifests/workloads.js';
import type { Stage } from '../stage.js';
import { withDefaultClass } from '../volumes.js';

/** What governs other objects comes first, and workloads last, as Helm installs them. */
const FIRST_KINDS: readonly string[] = ['Namespace', 'ResourceQuota', 'LimitRange', 'StorageClass'];
/** `helm template` also prints hooks that neither an install nor an upgrade runs. */
const HOOK_OF_A_RELEASE = /-(install|upgrade)\b/;

function rankOf(model: Model): number {
  if (model.kind === 'Pod' || isController(model)) return FIRST_KINDS.length + 1;
  return FIRST_KINDS.includes(model.kind) ? FIRST_KINDS.indexOf(model.kind) : FIRST_KINDS.length;
}

function hookOf({ metadata }: Manifest): string | undefined {
  return textOf(fieldsOf(metadata.annotations)['helm.sh/hook']);
}

/** Only a listing that holds `kube-system` is taken for a whole one. */
function lacksNamespace(state: ClusterState, name: string | undefined): boolean {
  const exists = (namespace: string): boolean => state.get('Namespace', undefined, namespace) !== undefined;
  return name !== undefined && exists('kube-system') && !exists(name) && state.pods(name).length === 0;
}

/** Why the API server would not create the object. One of a kind that was not recorded may exist already. */
function refusalOfNew({ aftermath: { sandbox, state } }: Stage, model: Model): string | undefined {
  if (lacksNamespace(state, model.namespace))
    return `namespace ${model.namespace} does not exist: add it to the manifests, or name another`;
  const isNew = state.covers(model.kind) && !state.get(model.kind, model.namespace, model.name);
  return isNew && model.kind !== 'Pod' ? refusalToCreate(sandbox, model) : undefined;
}

function store(stage: Stage, manifest: Manifest, given: Model, hasHelpers: boolean): string | undefined {
  const { sandbox, state } = stage.aftermath;
  const model = given.kind === 'PersistentVolumeClaim' ? withDefaultClass(state, given) : given;
  if (hookOf(manifest) && (model.kind === 'Job' || model.kind === 'Pod')) removeEarlierRun(stage, model);
  const refusal = refusalOfNew(stage, model);
  if (refusal) return refusal;
  if (model.kind === 'Pod') return applyPod(stage, { manifest, model, hasHelpers });
  if (isController(model)) return applyController(stage, { manifest, model, hasHelpers });
  // A claim and its volume stay bound to each other.
  const isBinding = model.kind === 'PersistentVolumeClaim' || model.kind === 'PersistentVolume';
  if (!(isBinding && state.get(model.kind, model.namespace, model.name))) sandbox.put(model);
  return undefined;
}

/** Why the object is left out of the simulation. */
function exclusionOf(manifest: Manifest, { kind }: Model): string | undefined {
  const hook = hookOf(manifest);
  if (hook && !HOOK_OF_A_RELEASE.test(hook)) return 'left out, as a Helm hook that no install or upgrade runs';
  if (kind === 'Node') return 'left out: a node is added with a step of its own';
  return kindInfo(kind) ? undefined : 'not simulated: pods that an operator makes for such a kind are not counted';
}

/** `kubectl apply`. An object that the API server refuses is blocked, and the others go on. */
export function apply(stage: Stage, value: unknown): string {
  const { state, forecast, outcome } = stage.aftermath;
  const { caveats } = forecast;
  const objects = manifestsIn(value).map((manifest) => ({ manifest, model: modelOf(manifest, state.position) }));
  const hasHelpers = objects.some(({ model }) => model.kind === 'Job' || customGroupOf(model.kind) !== undefined);
  let applied = 0;
  for (const { manifest, model } of objects.sort((a, b) => rankOf(a.model) - rankOf(b.model))) {
    const exclusion = exclusionOf(manifest, model);
    if (exclusion) {
      caveats.addAbout(workloadName(model), exclusion);
      continue;
    }
    const served = kindInfo(kindOf(manifest))?.apiVersion;
    if (manifest.apiVersion !== served && manifest.apiVersion !== 'autoscaling/v1')
      caveats.addAbout(workloadName(model), `read as ${served}, which is not the apiVersion given`);
    const refusal = store(stage, manifest, model, hasHelpers);
    if (refusal) outcome.block(model, `is refused: ${refusal}`);
    else stage.applied.set(keyOf(model), manifest);
    applied += Number(!refusal);
  }
  caveats.add('New pods are taken to start and become ready: images, probes and admission webhooks are not tried.');
  return `Applied ${applied === objects.length ? '' : `${applied} of `}${countOf(objects.length, 'object')}`;
}
