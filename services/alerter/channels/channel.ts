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

/** What one kind of receiver expects. */
export interface Channel {
  readonly mostNotices: number;
  /** The least time between two messages: what arrives meanwhile is sent as one. */
  readonly intervalMs: number;
  encode(message: Message, nowMs: number): Payload;
  /** For a receiver that forgets: what to repeat regularly. */
  heartbeat?(firing: readonly Alert[], clusters: readonly string[], nowMs: number): Payload[];
}
