// What the overlay's scripts share: the Rust that they feed, and the runtime's tap.

import type { Fault, Registry } from "@agui/elements";

/** `src/inspector.rs` says what each of these does. */
export interface Inspector {
  look(page: string, now: number): void;
  received(stream: string, frame: string, now: number): void;
  painted(stream: string, seq: number, now: number): void;
  failed(stream: string, message: string, now: number): void;
  query(stream: string, proof?: string): string;
  report(stream: string, report: string, asked: number, now: number): boolean;
  log(stream: string, lines: string): void;
  settle(stream: string, trouble?: string): void;
  act(name: string, value: string, now: number): void;
  key(key: string): boolean;
  scrolled(top: number, height: number, fullHeight: number): void;
  render(now: number): string;
  is_busy(): boolean;
  take_scroll(): number | undefined;
  stream(): string;
  past(): string | undefined;
  snapshot(slot: string): string | undefined;
  free(): void;
}

export interface Connection {
  stream: string;
  url: string;
  proof?: string;
  token?: string | (() => string | Promise<string>);
  state: string;
  fault?: Fault;
}

export interface Tap {
  /** Lists the connections, and from now on passes each frame to `listener`, if there is one. */
  connections(listener?: (stream: string, frame: string) => void): Connection[];
  /** Changes an element's content into this HTML. */
  morph(element: Element, html: string): void;
  /** The HTML for a snapshot of the slot that these blocks show. */
  render(blocks: Element, snapshot: string): string | undefined;
  placeOf(
    registry: Registry,
    element: Element,
  ): { name: string; stream?: string; isRouted: boolean } | undefined;
  appOf(element: Element): string | undefined;
  watchPlaces(
    registry: Registry,
    withTags: boolean,
    changed: (element: Element) => void,
  ): { rescan(): void; stop(): void };
  /** The overlay's script leaves this here: it opens the overlay, or closes it. */
  overlay?: (isOpen?: boolean) => Promise<void>;
}
