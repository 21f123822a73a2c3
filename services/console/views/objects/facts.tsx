import type { ComponentChildren, VNode } from 'preact';
import { formatBytes, formatCores } from '../../format.js';

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(([label, value]) =>
        value ? (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

export function resourcesOf(resources: { cpuMillis: number; memoryBytes: number } | null): string | null {
  return resources && `${formatCores(resources.cpuMillis)} CPU, ${formatBytes(resources.memoryBytes)}`;
}

export function tagsOf(texts: readonly string[]): VNode | null {
  if (texts.length === 0) return null;
  return (
    <span class="chips">
      {texts.map((text) => (
        <code key={text}>{text}</code>
      ))}
    </span>
  );
}

export function labelsOf(labels: unknown): VNode | null {
  return tagsOf(Object.entries(labels as Record<string, string>).map(([key, value]) => `${key}=${value}`));
}
