// Runs before the app, in its frame, to keep an honest app from two fatal steps. It is no barrier:
// the relay's headers are.

// Chromium ends the frames' process when one uses WebRTC against `Connection-Allowlist`.
Reflect.deleteProperty(window, "RTCPeerConnection");
Reflect.deleteProperty(window, "webkitRTCPeerConnection");

// A form that the policy blocks leaves an error page in the app's place.
addEventListener("submit", (event) => {
  if (/** @type {HTMLFormElement} */ (event.target).method !== "dialog") event.preventDefault();
});
