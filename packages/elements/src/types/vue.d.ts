import type { Component, DefineComponent, MaybeRefOrGetter, Ref } from "vue";
import type { AdapterFormProps, AdapterProps, Inputs, Options, Status, Undo } from "@agui/elements";

/** Shows a slot. Its children are the placeholder. */
export const AGUISlot: DefineComponent<AdapterProps & { name: string }>;

/** Shows the form in a slot, or the one for `schema`. */
export const AGUIForm: DefineComponent<AdapterFormProps>;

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
