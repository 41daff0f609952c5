export function mount(out, slot, options) {
  out.innerHTML = `<agui-slot name="${slot}"></agui-slot>`;
  window.agui.connect(options);
}
