// tracks.js - decodes what pack_series.c wrote, a column at a time and only once it is shown.

import {at, figure, figureAt, items, known, samples} from './data.js';

/** @typedef {import('./data.js').Host} Host */
/** @typedef {import('./data.js').Track} Track */

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const EDGE_DIGITS = 3;
const digitValues = Float64Array.from({length: 128}, (_, code) => {
    const value = DIGITS.indexOf(String.fromCharCode(code));
    return value < 0 ? NaN : value;
});

/** @type {(text: string, digits: number, whole: number, power: number) => Float64Array} */
function decode(text, digits, whole, power) {
    const values = new Float64Array(text.length / digits), highest = 64 ** digits - 1;
    for (let i = 0; i < values.length; i++) {
        let code = 0;
        for (let place = i * digits; place < (i + 1) * digits; place++)
            code = code * 64 + digitValues[text.charCodeAt(place)];
        values[i] = whole * (code / highest) ** power;
    }
    return values;
}

/** Null if the column is absent, or nothing in it was measured.
 * @type {(host: Host, series: string, column: string) => ?Track} */
export function trackOf(host, series, column) {
    const packed = host.series[series], cells = packed?.columns[column];
    if (!samples || !cells || !/[^.]/.test(cells[1])) return null;
    let edges = '';
    for (const other of Object.values(host.series)) {
        edges = other.edges ?? edges;
        if (other === packed) break;
    }
    const track = {
        edges: decode(edges, EDGE_DIGITS, samples.seconds, 1),
        values: decode(cells[1], packed.digits, cells[0], packed.digits),
    };
    // A sum that lacks the nodes which have yet to write would look like a job that slows down.
    if (host === samples.total && at('progress.status') === 'running') {
        const wholeUntil =
            (figureAt('progress.sampled') || figureAt('progress.updated')) - samples.started;
        const edge = track.edges.findIndex((time) => time > wholeUntil);
        if (edge > 0) track.values.fill(NaN, edge - 1);
    }
    return track;
}

/** @type {(host: Host, prefix: string) => string[]} */
export const seriesLike = (host, prefix) =>
    Object.keys(host.series).filter((name) => name.startsWith(prefix));

/** @type {(track: Track, time: number) => number} */
export function valueAt({edges, values}, time) {
    const after = edges.findIndex((edge) => edge >= time);
    return after < 0 || time < edges[0] ? NaN : values[Math.max(after - 1, 0)];
}

/** Math.max, for which NaN stands for nothing.
 * @type {(a: number, b: number) => number} */
export const higher = (a, b) => (a > b || Number.isNaN(b) ? a : b);

/** @type {(track: Track, from?: number, to?: number) => number} */
export const peakOf = ({edges, values}, from = 0, to = Infinity) => values.reduce(
    (peak, value, i) => (edges[i + 1] >= from && edges[i] <= to ? higher(peak, value) : peak), NaN);

/** @type {(track: Track, whole: number) => Track} */
export const shareOf = ({edges, values}, whole) =>
    ({edges, values: values.map((value) => value / whole)});

/** One of the summary's own coarse timelines, for a page that was made without the samples.
 * @type {(key: string, parent?: string) => ?Track} */
export function coarseTrack(key, parent = 'timelines') {
    const values = Float64Array.from(items(at(`${parent}.${key}`)), figure);
    const step = figureAt(`${parent}.cell_seconds`);
    const edges = Float64Array.from({length: values.length + 1}, (_, i) => i * step);
    return step > 0 && values.some(known) ? {edges, values} : null;
}
