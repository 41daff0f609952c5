import { agui } from "@agui/elements";
import {
  camelize,
  computed,
  defineComponent,
  h,
  render,
  shallowRef,
  toHandlerKey,
  toValue,
  watch,
  watchPostEffect,
} from "vue";
import { CONNECTING, FORM_EVENTS, SLOT_EVENTS, follow, identify, inputs } from "./adapter.js";

/** @import { Emit, Handle } from "@agui/elements" */
/** @import * as Types from "./types/vue" */

/** @type {typeof Types.AGUISlot} */
export const AGUISlot = wrap("agui-slot", SLOT_EVENTS, ["schema"]);

/** @type {typeof Types.AGUIForm} */
export const AGUIForm = wrap("agui-form", FORM_EVENTS, ["schema", "value", "errors"]);

/** @type {typeof Types.useAGUI} */
export function useAGUI(options) {
  const status = shallowRef(CONNECTING);
  const latest = () => toValue(options);
  /** @type {Handle | undefined} */
  let handle;
  watch(
    () => identify(latest()),
    (_now, _before, onCleanup) => {
      const own = (handle = follow(latest, (it) => (status.value = it)));
      onCleanup(() => own.close());
    },
    { immediate: true },
  );
  return {
    state: computed(() => status.value.state),
    runs: computed(() => status.value.runs),
    ...inputs(() => handle),
  };
}

/** @type {typeof Types.registerComponent} */
export function registerComponent(name, component) {
  const { props: declared, emits } = /** @type {any} */ (component);
  /** @type {WeakMap<Element, Emit>} */
  const emitters = new WeakMap();
  const update = (/** @type {HTMLElement} */ element, /** @type {any} */ props) => {
    // Vue would put any other prop on the root element, where `innerHTML` is markup.
    const own = namesIn(declared).map((it) => [it, props[it]]);
    const listeners = namesIn(emits).map((action) => [
      toHandlerKey(camelize(action)),
      (/** @type {unknown} */ data) => emitters.get(element)?.(action, data),
    ]);
    render(h(component, Object.fromEntries([...own, ...listeners])), element);
  };
  return agui.registerComponent(name, {
    mount(element, props, { emit }) {
      emitters.set(element, emit);
      update(element, props);
    },
    update,
    unmount: (element) => render(null, element),
  });
}

/** @param {string[] | object} declaration */
function namesIn(declaration = []) {
  return Array.isArray(declaration) ? declaration : Object.keys(declaration);
}

/**
 * @param {string} tag
 * @param {string[]} events
 * @param {string[]} properties Vue would make attributes of these until the element is defined.
 * @returns {any}
 */
function wrap(tag, events, properties) {
  const setup = (/** @type {Record<string, any>} */ props, /** @type {any} */ { emit, slots }) => {
    const element = shallowRef();
    for (const name of properties) {
      // An object literal is a new object at each render, and setting it again would undo typing.
      const json = computed(() => JSON.stringify(props[name]));
      watchPostEffect(() => json.value && (element.value[name] = JSON.parse(json.value)));
    }
    const listeners = Object.fromEntries(
      events.map((event) => [
        toHandlerKey(`agui-${event}`),
        (/** @type {CustomEvent} */ { detail }) => emit(event, detail),
      ]),
    );
    // Any later `html` is older than what the runtime shows.
    const { html } = props;
    return () => {
      const own = { ...listeners, "slot-name": props.slotName, ref: element };
      return html ? h(tag, { ...own, innerHTML: html }) : h(tag, own, slots.default?.());
    };
  };
  return defineComponent(setup, { props: ["slotName", "html", ...properties], emits: events });
}
