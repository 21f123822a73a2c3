import {
  type Change,
  type ChangeType,
  isRoutine,
  keyOf,
  MemoryState,
  type Model,
  type Position,
  type Ref,
  RefMap,
  type ScopeMove,
  scopes,
} from '../kube/index.js';
import type { HistoryStore } from './history-store.js';
import { nameKey, narrowKey, packUid, wideKey } from './keys.js';
import type { Identity } from './model-codec.js';
import { EVERY_EVENT } from './scope-index.js';
import { RECORD_TYPES } from './tables.js';

/** What one record says of one object. */
export interface Sighting extends Position {
  readonly identity: Identity;
  /** Absent for an object that the twin cannot read. */
  readonly model?: Model;
  readonly deleted: boolean;
  readonly listed: boolean;
  readonly actor?: string;
}

const LOADED_AT_ONCE = 5000;
const EVENT_CAME: ScopeMove = { left: [], kept: [], joined: [EVERY_EVENT] };
const EVENT_EXPIRED: ScopeMove = { left: [EVERY_EVENT], kept: [], joined: [] };

/** The objects at the head of the fold, kept in step with their rows in history. */
export class LiveObjects {
  readonly state: MemoryState = new MemoryState();
  readonly kinds: Set<string>;
  /** Only of the objects in `state`. Routine Events are too many to remember, and are looked up. */
  private readonly objectIds = new RefMap<number>();

  constructor(
    private readonly store: HistoryStore,
    headSequence: number,
    kinds: readonly string[],
  ) {
    this.kinds = new Set(kinds);
    const { versions } = store;
    for (const kind of kinds) {
      const sequences = versions.lastSequences(store.scopes.membersAt(scopes.kind(kind), headSequence), headSequence);
      for (let index = 0; index < sequences.length; index += LOADED_AT_ONCE) {
        for (const { model, objectId } of versions.load(sequences.slice(index, index + LOADED_AT_ONCE))) {
          this.state.put(model);
          this.objectIds.set(model, objectId);
        }
      }
    }
  }

  /** Writes the record's rows. Gives the change, unless it is to an object that no state holds. */
  apply(sighting: Sighting): Change | undefined {
    const { identity, sequence, timeMs, deleted, listed, actor } = sighting;
    const holder = this.state.get(identity.kind, identity.namespace, identity.name);
    const before = holder?.uid === identity.uid ? holder : undefined;
    const holderId = this.objectIds.get(identity.kind, identity.namespace, identity.name);
    const knownId = holder ? before && holderId : this.unmodelledId(sighting);
    const objectId = knownId ?? this.insertObject(sighting);
    const type: ChangeType = deleted ? 'DELETED' : knownId === undefined ? 'ADDED' : 'MODIFIED';

    const model = sighting.model?.kind === 'Event' && isRoutine(sighting.model) ? undefined : sighting.model;
    const packed = model ? this.store.codec.encode(model, before, actor) : null;
    const sql = 'INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)';
    this.store.tables.run(sql, sequence, timeMs, sequence - objectId, RECORD_TYPES[type], listed ? 1 : 0, packed);

    if (identity.kind === 'Event' && deleted !== (knownId === undefined))
      this.store.scopes.move(objectId, sequence, deleted ? EVENT_EXPIRED : EVENT_CAME);

    // A new object takes the name from one whose deletion was never logged. A stranger's deletion does not.
    if (holder && !before && !deleted) this.replace(holder, undefined, holderId as number, sequence);
    if (before || !deleted) this.replace(before, deleted ? undefined : model, objectId, sequence);
    return model && { sequence, timeMs, type, model, before, actor, listed };
  }

  private replace(before: Model | undefined, after: Model | undefined, objectId: number, sequence: number): void {
    const move = after ? this.state.put(after) : before && this.state.remove(before);
    if (move) this.store.scopes.move(objectId, sequence, move);
    if (after && !before) this.objectIds.set(after, objectId);
    if (before && !after) this.objectIds.delete(before);
  }

  private unmodelledId({ identity, model, sequence }: Sighting): number | undefined {
    if (model && model.kind !== 'Event') return undefined;
    const life = this.store.versions.life(identity, sequence);
    return life?.uid === identity.uid && !life.deleted ? life.objectId : undefined;
  }

  private insertObject({ identity, model, sequence, deleted }: Sighting): number {
    const { kind, name, uid } = identity;
    this.kinds.add(kind);
    const about: Ref | undefined = model?.kind === 'Event' ? model.about : undefined;
    const aboutUid = model?.kind === 'Event' && model.aboutUid !== model.about.name ? model.aboutUid : undefined;
    const aboutKeys = [about ? wideKey(keyOf(about)) : null, aboutUid ? narrowKey(aboutUid) : null];
    const sql = 'INSERT INTO objects VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
    const collection = this.store.collections.idOf(identity);
    this.store.tables.run(sql, sequence, nameKey(name), collection, name, packUid(uid), deleted ? 0 : 1, ...aboutKeys);
    return sequence;
  }
}
