import type { Alert, Notice } from '../alert.js';

/** Notices that travel together. Its id and its notices stay the same on every retry. */
export interface Message {
  readonly id: string;
  readonly notices: readonly Notice[];
}

export interface Payload {
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface ClusterSoundness {
  readonly name: string;
  /** Its findings are being followed. */
  readonly isSound: boolean;
}

/** What one kind of receiver expects. */
export interface Channel {
  readonly mostNotices: number;
  /** The least time between two messages: what arrives meanwhile is sent as one. */
  readonly intervalMs: number;
  /** The receiver compares the times in a message with its own clock, so `nowMs` must not be ahead of that. */
  readonly goesByOwnClock?: boolean;
  encode(message: Message, nowMs: number): Payload;
  /** For a receiver that forgets: what to repeat regularly. */
  heartbeat?(firing: readonly Alert[], clusters: readonly ClusterSoundness[], nowMs: number): Payload[];
}
