import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { go } from '../place.js';
import type { Player } from '../timeline/player.js';
import type { Session } from '../timeline/session.js';
import { Dialog, IconButton } from '../ui/controls.js';
import { TABS } from './header.js';

const SHORTCUTS = [
  [['Space'], 'Play or pause'],
  [['←', '→'], 'The previous or the next change'],
  [['Shift ←', 'Shift →'], 'The previous or the next mark on the timeline'],
  [['Home', 'End', 'PgUp', 'PgDn'], 'On the timeline: its ends, or a tenth of it'],
  [['L'], 'Follow live, or go to the end of the record'],
  [['+', '-'], 'Zoom the timeline'],
  [['1', '…', String(TABS.length)], 'The views, in the order of their tabs'],
  [['/'], 'Search for any object'],
  [['?'], 'This list'],
] as const;

const PRESSED_BY_SPACE = 'button, summary, select, input[type=checkbox]';

type Actions = Readonly<Record<string, (() => void) | undefined>>;

function sliderActions({ stretch, timeMs }: Session, player: Player): Actions {
  const tenthMs = (stretch.toMs - stretch.fromMs) / 10;
  return {
    Home: () => player.seek(stretch.fromMs),
    End: () => player.seek(stretch.toMs),
    PageUp: () => player.seek(timeMs + tenthMs),
    PageDown: () => player.seek(timeMs - tenthMs),
  };
}

export function useShortcuts(session: Session, player: Player, onOpen: (dialog: 'search' | 'keys') => void): void {
  // A control keeps Space only for someone who came to it by keyboard. A click leaves the focus there by accident.
  const clicked = useRef<Element | null>(null);
  useLayoutEffect(() => {
    const onPointerDown = ({ target }: PointerEvent): void => {
      clicked.current = (target as Element).closest(PRESSED_BY_SPACE);
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      const target = event.target as Element;
      if (event.key === 'Tab') clicked.current = null;
      const isSpaceFree = event.key === ' ' && (target === clicked.current || !target.closest(PRESSED_BY_SPACE));
      const takesKeys = target.closest(
        isSpaceFree ? 'input[type=text], input[type=search], textarea, dialog' : 'input, select, textarea, dialog',
      );
      if (event.metaKey || event.ctrlKey || event.altKey || takesKeys) return;
      const move = event.shiftKey ? player.skip : player.step;
      const actions: Actions = {
        ...Object.fromEntries(TABS.map((view, index) => [index + 1, () => go({ view })])),
        ...(target.role === 'slider' && sliderActions(session, player)),
        ' ': isSpaceFree ? player.toggle : undefined,
        ArrowLeft: () => move(-1),
        ArrowRight: () => move(1),
        l: player.follow,
        L: player.follow,
        '+': () => player.zoom(1 / 3),
        '-': () => player.zoom(3),
        '/': () => onOpen('search'),
        '?': () => onOpen('keys'),
      };
      const action = actions[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', onKeyDown);
    addEventListener('pointerdown', onPointerDown);
    return (): void => {
      removeEventListener('keydown', onKeyDown);
      removeEventListener('pointerdown', onPointerDown);
    };
  });
}

export function KeysDialog({ onClose }: { onClose(): void }): VNode {
  return (
    <Dialog label="Keyboard shortcuts" onClose={onClose}>
      <header>
        <h2>Keyboard shortcuts</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <dl class="shortcuts">
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={effect}>
            <dt>{keys.map((key) => (key === '…' ? key : <kbd key={key}>{key}</kbd>))}</dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
