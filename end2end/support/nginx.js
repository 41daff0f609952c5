import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { nginx } from "./locations.js";
import { freePorts } from "./ports.js";

/** nginx on a free loopback port, in a folder of its own. */
export class Nginx {
  /** Such as `http://127.0.0.1:41234`. */
  origin;
  #folder = mkdtempSync(join(tmpdir(), "agui-nginx-"));
  #child;

  /** `directives` is the body of its one `server` block, and `upstreams` stands before that. */
  async start(directives, upstreams = "") {
    const [port] = await freePorts(1);
    const address = `127.0.0.1:${port}`;
    const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    const config = `daemon off; pid nginx.pid; error_log stderr notice; user ${userInfo().username};
      worker_rlimit_nofile 8192; events { worker_connections 8192; }
      http {
        access_log off;
        ${folders.map((name) => `${name}_temp_path ${name};`).join(" ")}
        ${upstreams}
        server { listen ${address}; ${directives} }
      }`;
    writeFileSync(join(this.#folder, "nginx.conf"), config);
    this.#child = spawn(nginx, ["-p", this.#folder, "-c", "nginx.conf", "-e", "stderr"]);
    await new Promise((resolve, reject) => {
      let log = "";
      this.#child.stderr.on(
        "data",
        (text) => /start worker process/.test((log += text)) && resolve(),
      );
      this.#child.on("error", (cause) => reject(new Error("install nginx", { cause })));
      this.#child.on("close", () => reject(new Error(`nginx ended before it listened:\n${log}`)));
    });
    this.origin = `http://${address}`;
  }

  async stop() {
    if (this.#child?.kill()) await once(this.#child, "exit");
    rmSync(this.#folder, { recursive: true });
  }
}
