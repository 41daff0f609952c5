// What a process on this machine has used, as Linux tells it.

import { readFileSync } from "node:fs";

/** Linux counts CPU time in these. */
const TICKS_PER_SECOND = 100;

/** Its CPU time over all threads, with the kernel's share, in seconds. */
export function cpu(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const [user, kernel] = fields.slice(11, 13).map((ticks) => ticks / TICKS_PER_SECOND);
  return { all: user + kernel, kernel };
}

export const residentKB = (pid) =>
  /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1.024;
