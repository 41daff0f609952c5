import { serverBin, siteRoot } from "./locations.js";

/** The sample product's server, as the command of a `Program`. */
export const productCommand =
  ({ site = siteRoot, args, env } = {}) =>
  (address, data) => ({
    file: serverBin,
    args,
    env: { LEPTOS_SITE_ADDR: address, LEPTOS_SITE_ROOT: site, AGUI_DATA: data, ...env },
  });
