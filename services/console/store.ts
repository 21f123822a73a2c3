import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the component tree. */
export class Store<Value> {
  private readonly listeners: Set<(value: Value) => void> = new Set();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    this.current = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return (): void => {
      this.listeners.delete(listener);
    };
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.subscribe(setSeen);
  }, [store]);
  return store.value;
}
