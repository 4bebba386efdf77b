// over_time.js - the report's charts, on an axis of dates and times of day.

import {Axis} from '../../html/script/axis.js';
import {chartPlot} from '../../html/script/chart.js';
import {fields, figure, items, known, words} from '../../html/script/data.js';
import {el, present} from '../../html/script/dom.js';
import {listenToKeys, zoomButtons} from '../../html/script/gestures.js';
import {ruler} from '../../html/script/ruler.js';
import {Stage} from '../../html/script/stage.js';
import {asDuration, DAY, HOUR, MINUTE} from '../../html/script/units.js';

/** @typedef {import('../../html/script/chart.js').Chart} Chart */
/** @typedef {import('../../html/script/chart.js').Line} Line */
/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/ruler.js').Stretch} Stretch */

const MONTH = 31 * DAY, LABEL_PIXELS = 44;
const STEPS = [[MINUTE, 1, 2, 5, 10, 15, 30], [HOUR, 1, 2, 3, 6, 12], [DAY, 1, 2, 4, 7, 14],
    [MONTH, 1, 2, 3, 6, 12, 60, 120]].flatMap(([unit, ...counts]) => counts.map((n) => n * unit));

/** @type {(options: Intl.DateTimeFormatOptions) => (epoch: number) => string} */
const calendar = (options) => (epoch) => new Date(epoch * 1000).toLocaleString('en-GB', options);
const asClock = calendar({timeStyle: 'short'});
const asMonth = calendar({month: 'short', year: 'numeric'});
const asDayOfYear = calendar({day: 'numeric', month: 'short'});
export const asDay = calendar({dateStyle: 'medium'});
export const asMoment = calendar({dateStyle: 'medium', timeStyle: 'short'});

export class CalendarAxis extends Axis {
    /** @type {Axis['label']} */
    label(time, step) {
        const epoch = this.started + time, clock = asClock(epoch);
        return step >= MONTH ? asMonth(epoch)
            : step >= DAY || clock === '00:00' ? asDayOfYear(epoch) : clock;
    }

    /** They are round by the reader's own clock, also across a change to summer time.
     * @type {Axis['ticks']} */
    ticks(width) {
        const least = this.span / Math.max(width / 72, 2);
        const step = STEPS.find((size) => size >= least) ?? STEPS[STEPS.length - 1];
        const start = new Date((this.started + this.from) * 1000);
        const year = start.getFullYear(), month = start.getMonth(), day = start.getDate();
        /** @type {(seconds: number) => Date} */
        const later = (seconds) => (step >= MONTH ? new Date(year, seconds / MONTH)
            : new Date(year, month, day, 0, 0, seconds));
        /** @type {Set<number>} */
        const times = new Set(), last = this.timeAt(1 - LABEL_PIXELS / Math.max(width, 1));
        for (let i = 0, time = -Infinity; time <= last; i++) {
            if (time >= this.from) times.add(time);
            time = later(i * step).getTime() / 1000 - this.started;
        }
        return {step, times: [...times]};
    }
}

/** One of the lines of a route's timelines; none if it was not measured.
 * @type {(timelines: Fields, key: string, label: string, color: string, scale?: number) =>
 *     Line[]} */
export function lineOf(timelines, key, label, color, scale = 1) {
    const values = Float64Array.from(items(fields(timelines.lines)[key]), (n) => figure(n) * scale);
    const edges = Float64Array.from({length: values.length + 1},
        (_, i) => i * figure(timelines.cell_seconds));
    return values.some(known) ? [{label, color, track: {edges, values}}] : [];
}

/** @type {(axis: Axis) => HTMLElement} */
function toolbar(axis) {
    const status = el('span', 'status');
    /** @type {(time: number) => string} */
    const when = (time) => asMoment(axis.started + time);
    const update = () => (status.textContent = known(axis.cursor) ? `At ${when(axis.cursor)}`
        : `Peaks from ${when(axis.from)} to ${when(axis.to)}`);
    axis.addEventListener('view', update);
    axis.addEventListener('cursor', update);
    return el('div', 'toolbar', status, zoomButtons(axis));
}

/** @type {(axis: Axis, charts: Chart[], stretches?: Record<string, Stretch[]>,
 *     boundaries?: number[]) => HTMLElement} */
export function chartsOn(axis, charts, stretches = {}, boundaries = []) {
    const stage = new Stage(axis);
    stage.set(charts.map((chart) => chartPlot(chart, axis, boundaries)));
    const element = el('div', 'timelines',
        el('div', 'pinned', toolbar(axis), ruler(axis, stretches)), stage.element);
    element.tabIndex = 0;
    listenToKeys(element, axis);
    return element;
}

/** The charts of a route's timelines, and how they were made. Null if no chart has a line.
 * @type {(timelines: Fields, charts: Chart[], stretches?: Record<string, Stretch[]>) =>
 *     ?HTMLElement[]} */
export function timelinesOf(timelines, charts, stretches = {}) {
    const from = figure(timelines.from_time), drawn = charts.filter(({lines}) => lines.length);
    const {from_samples: isRaw, from_rollups: isRolledUp} = timelines;
    if (!drawn.length) return null;
    return [chartsOn(new CalendarAxis(from, figure(timelines.to_time) - from), drawn, stretches),
        el('p', 'note', present([
            `Each step of ${asDuration(figure(timelines.cell_seconds))} is a mean of`,
            `${present([!!isRaw && 'samples', !!isRolledUp && 'hourly roll-ups']).join(' or ')}.`,
            'A gap is where nothing was measured.', storeTrouble(timelines),
        ]).join(' '))];
}

/** @type {(timelines: Fields) => string} */
export const storeTrouble = ({store_trouble: why}) =>
    words(why) && `Samples in the time-series store are missing: ${why}.`;
