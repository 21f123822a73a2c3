import { ABSENT_CLAIM_ANNOTATION, bindingOf, mountsOf, reaches, volumesOn, waitingClaimsOf } from '../../volumes.js';
import { tagOf } from '../node-tables.js';
import { type Filter, type Plugin, type Rejection, rejectOutright, unresolvable } from '../plugin.js';

const NAME = 'VolumeBinding';
const OUT_OF_REACH: Rejection = unresolvable(NAME, "node(s) didn't match PersistentVolume's node affinity");
const NO_VOLUME: Rejection = unresolvable(NAME, "node(s) didn't find available persistent volumes to bind");
const NEITHER: Rejection = { ...OUT_OF_REACH, reasons: [...OUT_OF_REACH.reasons, ...NO_VOLUME.reasons] };

/**
 * A bound volume can be mounted only where its node affinity allows, and a waiting claim only where it can get one.
 * Upstream: pkg/scheduler/framework/plugins/volumebinding.
 */
export const volumeBinding: Plugin = {
  name: NAME,
  screen({ pod, snapshot: { state } }): Filter | undefined {
    for (const { claimName, claim } of mountsOf(state, pod)) {
      const subject = `persistentvolumeclaim "${claimName}"`;
      if (!claim && pod.annotations?.[ABSENT_CLAIM_ANNOTATION] === claimName)
        return rejectOutright(NAME, `${subject} not found`);
      if (claim?.phase === 'Lost')
        return rejectOutright(NAME, `${subject} bound to non-existent persistentvolume "${claim.volumeName ?? ''}"`);
      if (claim?.deletionDueMs !== undefined) return rejectOutright(NAME, `${subject} is being deleted`);
      if (claim && !claim.volumeName && bindingOf(state, claim) === 'NEVER')
        return rejectOutright(NAME, 'pod has unbound immediate PersistentVolumeClaims');
    }
    return undefined;
  },
  filter({ pod, snapshot }): Filter | undefined {
    if (!pod.spec.claimNames) return undefined;
    const tables = mountsOf(snapshot.state, pod).flatMap(({ volume }) => {
      const terms = volume?.nodeTerms;
      return terms ? [snapshot.nodeTable(`volume ${tagOf(terms)}`, (node) => Number(reaches(terms, node)))] : [];
    });
    const waiting = waitingClaimsOf(snapshot.state, pod);
    if (tables.length + waiting.length === 0) return undefined;
    return (index) => {
      const node = snapshot.nodes[index];
      const canBind = waiting.length === 0 || (node && volumesOn(node, waiting));
      if (tables.every((reached) => reached[index])) return canBind ? undefined : NO_VOLUME;
      return canBind ? OUT_OF_REACH : NEITHER;
    };
  },
};
