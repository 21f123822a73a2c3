import type { Database } from 'better-sqlite3';
import type { LogReader } from '../log/index.js';
import { Clock } from './clock.js';
import { Collections } from './collections.js';
import { ModelCodec } from './model-codec.js';
import { PartPages } from './part-pages.js';
import { Parts } from './parts.js';
import { ScopeIndex } from './scope-index.js';
import { Tables } from './tables.js';
import { Versions } from './versions.js';

/** One connection to a cluster's history, with the caches that belong to it. */
export class HistoryStore {
  readonly tables: Tables;
  readonly clock: Clock;
  readonly collections: Collections;
  readonly partPages: PartPages;
  readonly codec: ModelCodec;
  readonly scopes: ScopeIndex;
  readonly versions: Versions;

  constructor(
    readonly cluster: string,
    database: Database,
    /** Where the manifests are. */
    readonly log?: Pick<LogReader, 'get'>,
  ) {
    this.tables = new Tables(database);
    this.clock = new Clock(this.tables);
    this.collections = new Collections(this.tables);
    this.partPages = new PartPages(this.tables);
    this.codec = new ModelCodec(new Parts(this.partPages));
    this.scopes = new ScopeIndex(this.tables);
    this.versions = new Versions(this.tables, this.codec);
  }

  /** Writes the rows that were still being filled. Every commit must come after it. */
  flush(): void {
    this.partPages.flush();
    this.scopes.flush();
  }

  /** For after a rollback or a trim, when cached rows may no longer exist. */
  forget(): void {
    this.codec.forget();
    this.versions.forget();
  }
}
