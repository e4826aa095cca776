/**
 * A table of training runs from a law other than the paper's, with a little noise.
 * @param {number} count
 */
export function syntheticRuns(count) {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const pick = (/** @type {number[]} */ ...values) => values[Math.floor(random() * values.length)];
  const row = () => {
    const [l, d, r] = [pick(4, 8, 16, 24, 32), pick(768, 1024, 2048, 3072), pick(0.5, 1, 2, 4)];
    const [rho, kv] = [pick(1, 0.25, 0.0625), pick(64, 256, 512)];
    const ffn = (0.02 * rho ** 0.8 * d ** 0.3 + 90 / d ** 0.7) / r ** 0.3;
    const loss = 2 + 6 / l ** 1.2 + ffn + 0.5 / kv ** 0.2 + 0.035 * (random() - 0.5);
    return [l, d, r, rho, kv, loss.toFixed(4), "20B"].join();
  };
  const header = "layers,width,ffn_ratio,rho,kv_dim,loss,tokens";
  return [header, ...Array.from({ length: count }, row)].join("\n");
}
