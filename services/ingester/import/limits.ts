import { MIB } from '../../kube/index.js';

/** One object as text. etcd stores 1.5 MiB at most, and an audit line holds two objects. */
export const MOST_OBJECT_CHARACTERS: number = 16 * MIB;
/** YAML aliases may repeat this much text in one object. */
export const MOST_ALIASED_CHARACTERS: number = MIB;
/** An input may expand to this many times its size, beyond a first allowance. Real dumps stay under 100. */
export const MOST_EXPANSION = 500;
export const EXPANSION_ALLOWANCE_BYTES: number = 16 * MIB;
/** Compression and archives inside each other: a .tar.gz counts two. */
export const MOST_PACKING_LAYERS = 6;
/** A zip file is read from its end, so one that is not a file on disk is held in memory. */
export const MOST_HELD_ZIP_BYTES: number = 256 * MIB;
export const MOST_CLUSTERS = 256;
/** An export of a cloud's log service is sorted in memory, compressed. */
export const MOST_SORTED_BYTES: number = 512 * MIB;
