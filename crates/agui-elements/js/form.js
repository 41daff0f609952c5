/**
 * Defines `<agui-form>`. Its rules are the runtime's; this only speaks the browser's form API.
 *
 * @param {(element: HTMLElement) => void} changed
 * @param {(element: HTMLElement, request: [name: string, json?: string]) => any} ask
 */
export function defineForm(changed, ask) {
  if (customElements.get("agui-form")) return;
  customElements.define(
    "agui-form",
    class extends HTMLElement {
      static formAssociated = true;
      static observedAttributes = ["slot-name", "slot", "stream", "schema"];
      #internals = this.attachInternals();
      /** @type {Record<string, any>} What the page has set. */
      #given = {};
      /** @type {Set<string>} What it has set and no form has been there to take. */
      #waiting = new Set();

      constructor() {
        super();
        this.addEventListener("agui-update", () => this.#deliver(), true);
        this.addEventListener("agui-change", () => this.#share(), true);
        this.addEventListener("invalid", () => ask(this, ["report"]));
        this.addEventListener("agui-submit", () => {
          if (this.hasAttribute("data-in-form")) this.form?.requestSubmit();
        });
        // A property that was set before the element was defined hides the accessor.
        for (const name of /** @type {const} */ (["schema", "value", "errors"])) {
          if (!Object.hasOwn(this, name)) continue;
          const value = this[name];
          delete this[name];
          this[name] = value;
        }
      }

      connectedCallback() {
        changed(this);
      }
      disconnectedCallback() {
        changed(this);
      }
      attributeChangedCallback() {
        changed(this);
      }
      formAssociatedCallback() {
        this.#share();
      }
      formResetCallback() {
        ask(this, ["reset", JSON.stringify(this.#given.value)]);
        this.#share();
      }
      /** @param {boolean} disabled */
      formDisabledCallback(disabled) {
        this.inert = disabled;
      }

      get schema() {
        return this.#given.schema;
      }
      set schema(schema) {
        this.#given.schema = schema;
        changed(this);
      }
      get value() {
        const json = ask(this, ["read"])?.json;
        return json ? JSON.parse(json) : this.#given.value;
      }
      set value(value) {
        this.#give("value", value);
      }
      get errors() {
        return this.#given.errors;
      }
      set errors(errors) {
        this.#give("errors", errors);
      }

      get form() {
        return this.#internals.form;
      }
      get validity() {
        return this.#validated().validity;
      }
      checkValidity() {
        return this.#validated().checkValidity();
      }
      reportValidity() {
        return this.#validated().reportValidity();
      }
      requestSubmit() {
        ask(this, ["submit"]);
      }

      /**
       * @param {string} name
       * @param {unknown} value
       */
      #give(name, value) {
        this.#given[name] = value;
        this.#waiting.add(name);
        this.#deliver();
      }

      #deliver() {
        for (const name of ["value", "errors"]) {
          if (this.#waiting.has(name) && ask(this, [name, JSON.stringify(this.#given[name])])) {
            this.#waiting.delete(name);
          }
        }
        this.#share();
      }

      /** Reading the whole form costs more than a keystroke should, so it waits for a taker. */
      #share() {
        const isInForm = Boolean(this.form && this.getAttribute("name"));
        this.toggleAttribute("data-in-form", isInForm && !this.hasAttribute("data-state"));
        if (isInForm) this.#validated();
      }

      #validated() {
        const { json = null, errors } = ask(this, ["read"]) ?? {};
        const [name, message = " "] = Object.entries(errors ?? {})[0] ?? [];
        const anchor = name && this.querySelector(`[id$="${CSS.escape(name)}"]`);
        this.#internals.setFormValue(json);
        this.#internals.setValidity(
          { customError: Boolean(errors) },
          message,
          /** @type {HTMLElement | undefined} */ (anchor || undefined),
        );
        return this.#internals;
      }
    },
  );
}
