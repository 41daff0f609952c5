// The controls on the page of `agui replay`.

const form = document.forms[0];
const field = (/** @type {string} */ name) => /** @type {any} */ (form.elements.namedItem(name));
const connection = window.agui.connect({ url: "/agui", stream: "replay" });
let isOver = false;
let isPaused = false;
let isSeeking = false;
/** Requests go one at a time, so that an old answer never follows a newer one. */
let queue = Promise.resolve();

/** @param {object} changes */
function control(changes) {
  const send = () => fetch("/agui/replay", { method: "POST", body: JSON.stringify(changes) });
  const showLoss = () => void (field("link").value = "The replay has ended");
  return (queue = queue.then(async () => show(await (await send()).json())).catch(showLoss));
}

/** @param {Record<string, any>} status */
function show({ position, frames, paused, speed, delay, injected }) {
  [isOver, isPaused] = [position === frames, paused];
  field("play").textContent = isOver ? "Again" : paused ? "Play" : "Pause";
  field("step").ariaDisabled = String(isOver);
  field("position").value = `${position} / ${frames}`;
  field("seek").max = frames;
  if (!isSeeking) field("seek").value = position;
  choose(field("speed"), speed, `${speed}×`);
  choose(field("delay"), delay, `${delay} ms`);
  const faults = injected === 0 ? "" : ` · ${injected} ${injected === 1 ? "fault" : "faults"}`;
  if (field("link").value !== connection.state + faults)
    field("link").value = connection.state + faults;
  field("link").dataset.state = connection.state;
}

/** @type {(select: HTMLSelectElement, value: unknown, label: string) => void} */
function choose(select, value, label) {
  if (select.value === String(value)) return;
  const isListed = [...select.options].some((option) => option.value === String(value));
  if (!isListed) select.add(new Option(label, String(value)));
  select.value = String(value);
}

form.addEventListener("click", ({ target }) => {
  const { name, value } = /** @type {HTMLButtonElement} */ (target);
  if (name === "play") control(isOver ? { seek: 0, paused: false } : { paused: !isPaused });
  if (name === "step") control({ step: 1 });
  if (name === "inspect") window.agui.inspect();
  if (name === "fault") control({ fault: value });
});

form.addEventListener("input", ({ target }) => {
  const { name, value } = /** @type {HTMLInputElement} */ (target);
  if (name !== "seek") return control({ [name]: value === "max" ? value : Number(value) });
  isSeeking = true;
  const sent = control({ seek: Number(value), paused: true });
  sent.then(() => (isSeeking = queue !== sent));
});

for (const name of JSON.parse(document.querySelector("main")?.dataset.components ?? "[]")) {
  window.agui.registerComponent(name, {
    mount(element, props) {
      const box = element.appendChild(document.createElement("p"));
      box.className = "stand-in";
      box.append(Object.assign(document.createElement("b"), { textContent: name }));
      box.append(` ${JSON.stringify(props, null, 1)}`);
    },
  });
}

async function poll() {
  await control({});
  isSeeking = false;
  setTimeout(poll, 200);
}
poll();

export {};
