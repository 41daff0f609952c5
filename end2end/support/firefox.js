/**
 * Playwright sets a colour scheme for each context with a BiDi command that Firefox does not have
 * yet. This answers that one command, and has to use Playwright's internals to do so.
 */
export function skipColorScheme(browser) {
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (method, params) =>
    method === "emulation.setMediaFeaturesOverride" ? {} : send(method, params);
}
