import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** Distinct loopback ports, for programs that cannot be told to choose their own. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/**
 * A free port below those that the system hands out, so that no connection takes it while its
 * server restarts. Each of Playwright's workers has a range of its own.
 */
export async function steadyPort() {
  const first = 10_000 + Number(process.env.TEST_PARALLEL_INDEX ?? 0) * 250;
  const server = createServer().listen(first + randomInt(250), "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return steadyPort();
    throw error;
  }
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
