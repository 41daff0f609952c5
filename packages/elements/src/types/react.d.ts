import type {
  ComponentType,
  ForwardRefExoticComponent,
  HTMLAttributes,
  RefAttributes,
} from "react";
import type {
  AdapterFormProps,
  AdapterProps,
  AguiFormElement,
  Emit,
  Inputs,
  Options,
  Status,
  Undo,
} from "@agui/elements";

type Own<Props> = Props & Omit<HTMLAttributes<HTMLElement>, keyof Props>;

export type SlotProps = Own<AdapterProps & { name: string }>;

export type FormProps = Own<AdapterFormProps>;

/** Shows a slot. Its children are the placeholder. */
export const AGUISlot: ForwardRefExoticComponent<SlotProps & RefAttributes<HTMLElement>>;

/** Shows the form in a slot, or the one for `schema`. */
export const AGUIForm: ForwardRefExoticComponent<FormProps & RefAttributes<AguiFormElement>>;

/**
 * Holds a connection while the component is mounted. With no `url`, it uses one that is held
 * elsewhere on the page.
 */
export function useAGUI(options?: Partial<Options>): Status & Inputs;

/** Renders a component of the gateway's catalog with React. It gets the agent's props, and `emit`. */
export function registerComponent<Props>(
  name: string,
  component: ComponentType<Props & { emit: Emit }>,
): Undo;
