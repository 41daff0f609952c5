// Stands for `@agui/elements` on a page that has loaded the gateway's `elements.js`.

export const { agui } = window;
