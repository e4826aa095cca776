// What a benchmark reports.

/** @typedef {{ measure: string, result: string, target?: string, met?: boolean }} Figure */
/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {{ url: string, requested: string[] }} Site */

/**
 * @param {number[]} values
 * @param {number} share
 */
export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

/** @param {number} value */
export const rounded = (value) => Number(value.toPrecision(3)).toLocaleString("en");

/** @param {number} bytes */
export const megabytes = (bytes) => `${rounded(bytes / 1e6)} MB`;
