// Sends the playground's text to its agent whenever the typing pauses.

const PAUSE_MS = 200;
const KEPT = "playground";

const section = /** @type {HTMLElement} */ (document.getElementById("playground"));
const editor = /** @type {HTMLTextAreaElement} */ (section.querySelector(".editor > textarea"));
const failure = /** @type {HTMLElement} */ (section.querySelector(".problems > p"));
const samples = [...section.querySelectorAll(".editor button")].map(
  (button) => /** @type {HTMLButtonElement} */ (button),
);
editor.value ||= sessionStorage.getItem(KEPT) ?? samples[0].value;

const connection = customElements.whenDefined("agui-slot").then(() => window.agui.join());
let timer = 0;

function send() {
  sessionStorage.setItem(KEPT, editor.value);
  clearTimeout(timer);
  timer = setTimeout(async () => {
    // A prompt may not be blank.
    const sent = (await connection).prompt(editor.value.trimEnd() || "[]", section.dataset.agent);
    failure.textContent = await sent.then(
      () => "",
      (error) => error.message,
    );
  }, PAUSE_MS);
}

editor.addEventListener("input", send);
for (const sample of samples) {
  sample.addEventListener("click", () => {
    editor.value = sample.value;
    send();
  });
}
send();

export {};
