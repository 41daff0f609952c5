"use client";

import { agui } from "@agui/elements";
import {
  createElement,
  forwardRef,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { createRoot } from "react-dom/client";
import { CONNECTING, FORM_EVENTS, SLOT_EVENTS, follow, identify, inputs } from "./adapter.js";

/** @import { Emit, Handle } from "@agui/elements" */
/** @import * as Types from "./types/react" */

/** A slot must have its `schema` before it shows. On a server, React 18 warns of layout effects. */
const useEarlyEffect = typeof document === "undefined" ? useEffect : useLayoutEffect;

/** @type {typeof Types.AGUISlot} */
export const AGUISlot = wrap("agui-slot", SLOT_EVENTS);

/** @type {typeof Types.AGUIForm} */
export const AGUIForm = wrap("agui-form", FORM_EVENTS);

/** @type {typeof Types.useAGUI} */
export function useAGUI(options) {
  const [status, setStatus] = useState(CONNECTING);
  const latest = useLatest(options);
  const handle = useRef(/** @type {Handle | undefined} */ (undefined));
  useEffect(() => {
    const own = (handle.current = follow(() => latest.current, setStatus));
    return () => own.close();
  }, [identify(options)]);
  const [methods] = useState(() => inputs(() => handle.current));
  return useMemo(() => ({ ...status, ...methods }), [status]);
}

/** @type {typeof Types.registerComponent} */
export function registerComponent(name, component) {
  /** @type {WeakMap<Element, { root: import("react-dom/client").Root, emit: Emit }>} */
  const mounted = new WeakMap();
  const update = (/** @type {Element} */ element, /** @type {any} */ props) => {
    // React gives these a meaning of its own, which an agent must not reach.
    const own = Object.entries(props).filter(([it]) => !/^(key|ref|dangerously.*)$/.test(it));
    const { root, emit } = mounted.get(element) ?? {};
    root?.render(
      createElement(component, /** @type {any} */ ({ ...Object.fromEntries(own), emit })),
    );
  };
  return agui.registerComponent(name, {
    mount(element, props, { emit }) {
      mounted.set(element, { root: createRoot(element), emit });
      update(element, props);
    },
    update,
    unmount: (element) => mounted.get(element)?.root.unmount(),
  });
}

/**
 * React before 19 gives a custom element neither properties nor listeners, and 19 gives properties
 * only to one that is defined already.
 *
 * @param {string} tag
 * @param {string[]} events
 * @returns {any}
 */
function wrap(tag, events) {
  const handlers = events.map((event) => `on${event[0].toUpperCase()}${event.slice(1)}`);
  return forwardRef((/** @type {Record<string, any>} */ props, ref) => {
    const { slotName, className, schema, value, errors, html, children, ...rest } = props;
    handlers.forEach((handler) => delete rest[handler]);
    const element = useRef(/** @type {any} */ (null));
    const latest = useLatest(props);
    useImperativeHandle(ref, () => element.current, []);
    useProperty(element, "schema", schema);
    useProperty(element, "value", value);
    useProperty(element, "errors", errors);
    useEffect(() => {
      const listening = new AbortController();
      events.forEach((event, index) => {
        const listener = (/** @type {CustomEvent} */ { detail }) =>
          latest.current[handlers[index]]?.(detail);
        element.current.addEventListener(`agui-${event}`, listener, { signal: listening.signal });
      });
      return () => listening.abort();
    }, []);
    // Any later `html` is older than what the runtime shows.
    const [first] = useState(html && { dangerouslySetInnerHTML: { __html: html } });
    return createElement(tag, {
      ...rest,
      ...(first || { children }),
      "slot-name": slotName,
      class: className,
      ref: element,
      suppressHydrationWarning: true,
    });
  });
}

/**
 * @param {{ current: any }} element
 * @param {string} name
 * @param {unknown} value
 */
function useProperty(element, name, value) {
  // An object literal is a new object at each render, and setting it again would undo typing.
  useEarlyEffect(() => {
    if (value !== undefined) element.current[name] = value;
  }, [JSON.stringify(value)]);
}

/**
 * @template T
 * @param {T} value
 */
function useLatest(value) {
  const latest = useRef(value);
  useEffect(() => void (latest.current = value));
  return latest;
}
