export function percentiles(delays) {
  const sorted = delays.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.floor(delays.length * share)];
  return { p50: at(0.5), p99: at(0.99) };
}
