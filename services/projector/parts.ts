import QuickLRU from 'quick-lru';
import type { PartPages } from './part-pages.js';

const CACHED_PARTS = 20_000;

/** JSON values that models share. One that has not been seen for long is stored again, which is cheaper than an index. */
export class Parts {
  private readonly idsByJson = new QuickLRU<string, number>({ maxSize: CACHED_PARTS });
  private readonly valuesById = new QuickLRU<number, unknown>({ maxSize: CACHED_PARTS });
  private idsByValue = new WeakMap<object, number>();

  constructor(private readonly pages: PartPages) {}

  /** Stores the value if it is new. */
  idOf(value: unknown): number {
    const known = this.idsByValue.get(value as object);
    if (known !== undefined) return known;
    const json = JSON.stringify(value);
    let id = this.idsByJson.get(json);
    if (id === undefined) {
      id = this.pages.add(json);
      this.idsByJson.set(json, id);
    }
    return id;
  }

  /** The same object each time, for as long as it is cached. */
  get(id: number): unknown {
    const cached = this.valuesById.get(id);
    if (cached !== undefined) return cached;
    const value: unknown = JSON.parse(this.pages.get(id));
    this.valuesById.set(id, value);
    if (typeof value === 'object' && value) this.idsByValue.set(value, id);
    return value;
  }

  /** After parts were deleted, their ids must not be handed out again. */
  forget(): void {
    this.idsByJson.clear();
    this.valuesById.clear();
    this.idsByValue = new WeakMap();
  }
}
