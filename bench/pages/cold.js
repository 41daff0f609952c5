// A client renderer's page, which gets its agent's messages in one of two ways.

/** As JSON Lines, asked for in the page's head: the quickest way to a first paint. */
export async function plain(host) {
  const lines = (await window.agent).split("\n");
  host.send(lines.map((line) => JSON.parse(line)));
}

/** As the events of an AG-UI run, which stays open for updates. */
export function live(host, HttpAgent) {
  const onCustomEvent = ({ event }) => host.send([event.value]);
  return new HttpAgent({ url: "/agent" }).runAgent({}, { onCustomEvent });
}
