/** The page's `window.agui`. On a server, it takes every call and does nothing. */
export const agui: Agui;

export interface Agui {
  /** Resolves once the elements are defined, and rejects if no runtime can be loaded. */
  ready: Promise<void>;
  /** Connects to a stream. Handles of one stream share a connection, until the last is closed. */
  connect(options: Options): Handle;
  /** Gives a handle to a connection that others hold open: that of `stream`, or else the first. */
  join(stream?: string): Handle;
  /** Shows a slot in an element or in all that match a selector, or passes it to a function. */
  registerSlot(
    name: string,
    target: Element | string | Render,
    options?: { stream?: string },
  ): Undo;
  /** Routes a slot to one app of a portal, and keeps it current while that app is not mounted. */
  registerFederatedSlot(slot: FederatedSlot): Undo;
  /** Renders a component of the gateway's catalog, in the slots of every app. */
  registerComponent<Props = any>(name: string, component: Component<Props>): Undo;
  /** Opens the inspector, from the gateway at `url` or else that of the first connection. */
  inspect(url?: string): Promise<void>;
}

export interface Options {
  /** The gateway's URL or path, which ends in `/agui`. */
  url: string;
  /** The stream's id. */
  stream: string;
  /** A viewer token, or a function that gives a fresh one. Without it, the cookie is used. */
  token?: string | (() => string | Promise<string>);
  /** Goes with the cookie, where a proxy hides the public host. */
  proof?: string;
  /** By default WebSocket, and SSE if that fails. */
  transport?: "websocket" | "sse";
  /** The most deliveries a second; 60 by default. */
  maxChunkRate?: number;
}

export type State = "connecting" | "live" | "reconnecting" | "failed";

export interface Run {
  id: string;
  agent: string;
  status: "running" | "completed" | "stopped" | "failed" | "interrupted";
}

export interface Fault {
  code: string;
  message: string;
  field?: string;
}

/** What a connection is doing. */
export interface Status {
  state: State;
  /** Each agent's latest run. */
  runs: Record<string, Run | undefined>;
}

/** Each resolves once the input is stored, or rejects with an `Error` that is also a `Fault`. */
export interface Inputs {
  prompt(text: string, agent?: string): Promise<unknown>;
  stop(agent?: string): Promise<unknown>;
  send(input: { type: string; [field: string]: unknown }): Promise<unknown>;
}

/** It raises `agui-state`, `agui-runs` and `agui-error`. */
export interface Handle extends EventTarget, Status, Inputs {
  close(): void;
}

export type Undo = () => void;

export interface FederatedSlot {
  /** The slot, `domain:type:id`. */
  name: string;
  /** The app's name in qiankun, or the `data-agui-app` of its root. */
  host: string;
  /** An element to show it in, or a selector that is looked for in the app whenever it mounts. */
  element?: Element | string;
  render?: Render;
  /** By default the first one connected. */
  stream?: string;
}

/** It is called with what the slot holds, once that is known and after each change. */
export type Render = (content: SlotContent) => void;

export interface SlotContent {
  slot: string;
  seq: number;
  /** The source of the text blocks, a line apart. */
  text: string;
  /** A block that has not changed is the same object as last time. */
  blocks: Block[];
}

export interface Block {
  id: string;
  /** Differs after any change to the block. */
  revision: number;
  /** Whether more may come. */
  open: boolean;
  /** The source of text, Markdown or HTML. Only HTML has been cleaned. */
  text?: string;
  /** A component's name in the catalog. */
  component?: string;
  props?: Record<string, unknown>;
}

/** Raises an action. The page hears of it, and the agent too if it has asked to. */
export type Emit = (action: string, data?: unknown) => void;

export interface Component<Props = any> {
  mount(element: HTMLElement, props: Props, context: { emit: Emit }): void;
  update?(element: HTMLElement, props: Props): void;
  unmount?(element: HTMLElement): void;
}

/** The `detail` of each event. */
export interface Details {
  "agui-update": { slot: string; seq: number };
  "agui-state": { state: State };
  "agui-action": { slot: string; blockId: string; name: string; data: unknown };
  "agui-error": Fault;
  "agui-sent": unknown;
  "agui-change": { name: string };
  "agui-submit": { data: any };
  "agui-invalid": { errors: Record<string, string> };
}

export interface AguiFormElement extends HTMLElement {
  /** A JSON Schema, for a form that has no stream. */
  schema?: object;
  value?: any;
  /** Set it to show messages, each under the JSON pointer of its field. */
  errors?: Record<string, string>;
  readonly form: HTMLFormElement | null;
  readonly validity: ValidityState;
  checkValidity(): boolean;
  reportValidity(): boolean;
  requestSubmit(): void;
}

/** What the bundles of one page share. Pages use `agui`, and only bundles use this. */
export interface Registry {
  version: string;
  agui: Agui;
  slots: Set<Partial<FederatedSlot> & { name: string }>;
  /** The first runtime that has loaded. */
  runtime?: Runtime;
  provide(runtime: Runtime): void;
  fail(error: Error): void;
  /** Tells the bundle that is loading a runtime of a connection to come. */
  prepare?(options: Partial<Options>): Undo;
}

export interface Runtime {
  connect(handle: Handle, options: Partial<Options>): void;
  join(handle: Handle, options: Partial<Options>): void;
  registerComponent: Agui["registerComponent"];
  /** A promise, while it fetches the built-in components and their styles. */
  loading(): Promise<void> | undefined;
  /** Reads the registry's slots again. */
  refresh(): void;
  inspect(url?: string, isOpen?: boolean): Promise<void>;
  /** What the inspector reads the runtime through. */
  tap: object;
}

type Events = { [Name in keyof Details]: CustomEvent<Details[Name]> };

declare global {
  interface Window {
    agui: Agui;
    /** The URL of a `runtime.js`, to load in the place of the bundle's own runtime. */
    __AGUI_RUNTIME__?: string;
    __AGUI_REGISTRY__?: Registry;
  }
  interface GlobalEventHandlersEventMap extends Events {}
  interface HTMLElementTagNameMap {
    "agui-slot": HTMLElement;
    "agui-element": HTMLElement;
    "agui-form": AguiFormElement;
  }
}

/** What both of an adapter's components take. */
export interface AdapterProps {
  /** By default the first one connected. */
  stream?: string;
  /** The gateway's HTML for the slot, on a page that a server renders. It replaces the children. */
  html?: string;
  /** A JSON Schema for what the slot accepts, or for a form that has no slot. */
  schema?: object;
  onUpdate?(detail: Details["agui-update"]): void;
  onState?(detail: Details["agui-state"]): void;
  onAction?(detail: Details["agui-action"]): void;
  onError?(fault: Details["agui-error"]): void;
}

/** What an adapter's `AGUIForm` takes. */
export interface AdapterFormProps extends AdapterProps {
  /** The slot that the agent sends the form to. */
  slotName?: string;
  /** Its name as a field of a form around it. */
  name?: string;
  value?: unknown;
  /** Messages to show, each under the JSON pointer of its field. */
  errors?: Record<string, string>;
  onChange?(detail: Details["agui-change"]): void;
  onSubmit?(detail: Details["agui-submit"]): void;
  onInvalid?(detail: Details["agui-invalid"]): void;
  onSent?(receipt: Details["agui-sent"]): void;
}
