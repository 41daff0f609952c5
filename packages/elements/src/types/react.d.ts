import type {
  ComponentType,
  ForwardRefExoticComponent,
  HTMLAttributes,
  RefAttributes,
} from "react";
import type { AguiFormElement, Details, Emit, Inputs, Options, Status, Undo } from "@agui/elements";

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

type Own<Props> = Props & Omit<HTMLAttributes<HTMLElement>, keyof Props>;

export type SlotProps = Own<Shared & { name: string }>;

export type FormProps = Own<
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
