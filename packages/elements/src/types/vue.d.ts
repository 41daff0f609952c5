import type { Component, DefineComponent, MaybeRefOrGetter, Ref } from "vue";
import type { Details, Inputs, Options, Status, Undo } from "@agui/elements";

interface Shared {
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

/** Shows a slot. Its children are the placeholder. */
export const AGUISlot: DefineComponent<Shared & { name: string }>;

/** Shows the form in a slot, or the one for `schema`. */
export const AGUIForm: DefineComponent<
  Shared & {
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
>;

/**
 * Holds a connection until its component or scope ends. With no `url`, it uses one that is held
 * elsewhere on the page.
 */
export function useAGUI(
  options?: MaybeRefOrGetter<Partial<Options> | undefined>,
): Inputs & { [Name in keyof Status]: Readonly<Ref<Status[Name]>> };

/**
 * Renders a component of the gateway's catalog with Vue. It gets those of the agent's props that it
 * declares, and the events that it declares are its actions.
 */
export function registerComponent(name: string, component: Component): Undo;
