import type { VNode } from 'preact';

/** Strokes on a grid of 16. */
const PATHS = {
  findings: 'M8 2.2 14.5 13.5h-13zM8 6.5v3M8 11.5v.01',
  map: 'M2 2h5v5H2zM9 2h5v5H9zM2 9h5v5H2zM9 9h5v5H9z',
  cascades: 'M1.5 3h4v4.5h4.5V12h4.5M12.5 10l2 2-2 2',
  spread: 'M3 14V8M8 14V2.5M13 14V6',
  plan: 'M3 13V8.5a3 3 0 0 1 3-3h7.5M10.5 2.5l3 3-3 3',
  changes: 'M8 2v7M4.5 5.5h7M4.5 13h7',
  postmortem: 'M3.5 1.5h6l3 3v10h-9zM6 8h4M6 11h4',
  play: 'M5 3v10l8-5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  step: 'M6 3.5 10.5 8 6 12.5',
  'step-back': 'M10 3.5 5.5 8l4.5 4.5',
  skip: 'M4 3.5 8.5 8 4 12.5M12 3.5v9',
  'skip-back': 'M12 3.5 7.5 8l4.5 4.5M4 3.5v9',
  live: 'M8 7a1 1 0 1 0 .01 0M4.5 4.5a5 5 0 0 0 0 7M11.5 4.5a5 5 0 0 1 0 7',
  plus: 'M8 3.5v9M3.5 8h9',
  minus: 'M3.5 8h9',
  unfold: 'M5 5.5l3-3 3 3M5 10.5l3 3 3-3',
  fold: 'M5 3l3 3 3-3M5 13l3-3 3 3',
  search: 'M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5 14 14',
  theme: 'M13.5 9.5A6 6 0 0 1 6.5 2.5a6 6 0 1 0 7 7z',
  keyboard: 'M1.5 4h13v8h-13zM5 9.5h6M4.5 6.5v.01M8 6.5v.01M11.5 6.5v.01',
  link: 'M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1',
  copy: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
  check: 'M3 8.5 6.5 12 13 4.5',
  close: 'M4 4l8 8M12 4l-8 8',
  download: 'M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11',
  arrow: 'M2.5 8h11M10 4.5 13.5 8 10 11.5',
  lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  leave: 'M6.5 2.5h-4v11h4M6.5 8h7M11 5.5 13.5 8 11 10.5',
  clock: 'M8 2a6 6 0 1 0 .01 0M8 5v3l2 1.5',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
