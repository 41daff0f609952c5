import { NONCE, connector, loader } from "./host.js";

/** Opens a page whose server renders the slot, and passes posts on with the viewer's token. */
export async function openRendered({ page, host, gateway, stream }, slot, options = {}) {
  const { lang = "en", tag = "agui-slot", attribute = "name" } = options;
  const authorization = `Bearer ${stream.token}`;
  await page.route(`${host.origin}/agui/widget`, async (route) => {
    const headers = { ...(await route.request().allHeaders()), authorization };
    const url = `${gateway.url}/widget`;
    await route.fulfill({ response: await route.fetch({ url, headers, maxRedirects: 0 }) });
  });
  const path = `/streams/${stream.id}/html?${new URLSearchParams({ slot, lang })}`;
  const render = async () => (await gateway.request(path, { headers: { authorization } })).text();
  const body = [
    `<link rel="stylesheet" nonce="${NONCE}" href="${gateway.url}/elements.css">`,
    `<main><h1>Page</h1><${tag} ${attribute}="${slot}">`,
    // Awaited anew for each request.
    { then: (resolve) => resolve(render()) },
    `</${tag}></main>${loader(gateway.url)}${connector(stream.options)}`,
  ];
  await page.goto(host.page(body, { lang }), { waitUntil: "domcontentloaded" });
}
