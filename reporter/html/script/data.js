// data.js - the two blocks of JSON in the page. A summary may be old or edited, so it is read
// through accessors that accept anything.

/**
 * @typedef {Record<string, unknown>} Fields
 * @typedef {{edges: Float64Array, values: Float64Array}} Track A value holds from its edge to the
 *     next, in seconds since the job's start. It is NaN where nothing was measured.
 * @typedef {{edges?: string, digits: number, columns: Record<string, [number, string]>}} Packed
 * @typedef {{name: string, cpus: ?number, memory_limit_bytes: ?number,
 *     series: Record<string, Packed>}} Host
 * @typedef {{started: number, seconds: number, thinned: boolean, node_count: number,
 *     total: ?Host, nodes: Host[]}} Samples
 */

/** @type {(value: unknown) => number} */
export const figure = (value) => (typeof value === 'number' ? value : NaN);

/** @type {(value: unknown) => string} */
export const words = (value) => (typeof value === 'string' ? value : '');

/** @type {(value: unknown) => unknown[]} */
export const items = (value) => (Array.isArray(value) ? value : []);

/** @type {(value: unknown) => value is Fields} */
const isFields = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** @type {(value: unknown) => Fields} */
export const fields = (value) => (isFields(value) ? value : {});

/** @type {(value: unknown) => Fields[]} */
export const rowsOf = (value) => items(value).filter(isFields);

export const known = Number.isFinite;

/** The true length of each list of which the page may hold only the first rows.
 * @type {WeakMap<object, number>} */
export const listTotals = new WeakMap();

/** Undoes pack_document.c.
 * @type {(value: unknown) => unknown} */
function unpack(value) {
    if (Array.isArray(value)) return value.map(unpack);
    if (!isFields(value)) return value;
    if (!value.$keys)
        return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
    const keys = items(value.$keys);
    const list = items(value.rows).map((row) =>
        Object.fromEntries(keys.map((key, i) => [key, unpack(items(row)[i])])));
    listTotals.set(list, figure(value.total));
    return list;
}

/** @type {Fields} */
export let summary = {};

/** @type {?Samples} */
export let samples = null;

/** @param {Document} page a report.html */
export function takeReport(page) {
    /** @type {(id: string) => any} */
    const readBlock = (id) => JSON.parse(page.getElementById(id)?.textContent ?? 'null');
    summary = fields(unpack(readBlock('summary')));
    samples = readBlock('series');
}

/** What a path such as "cpu.seconds" leads to in the summary.
 * @type {(path: string) => unknown} */
export const at = (path) =>
    path.split('.').reduce((value, key) => fields(value)[key], /** @type {unknown} */ (summary));

/** @type {(path: string) => number} */
export const figureAt = (path) => figure(at(path));

/** @type {(path: string) => string} */
export const whyAbsent = (path) => words(fields(summary.not_measured)[path]);

/** Whether the job has totals alone, as one that only Slurm's accounting knows. */
export const lacksDetails = () => !!summary.figure_sources && !at('figure_sources.details');

/** A node's CPUs count only for the time that it was seen, but people know them whole.
 * @type {(path: string) => number} */
export const coresAt = (path) =>
    figureAt(path) / (figureAt('progress.seen_share') || figureAt('monitor.seen_share') || 1);
