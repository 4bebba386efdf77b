// bar_chart.js - what "nomad stats" counts, as charts of bars.

import {roundTop} from '../../html/script/chart.js';
import {known, words} from '../../html/script/data.js';
import {el} from '../../html/script/dom.js';
import {higher} from '../../html/script/tracks.js';
import {asSpoken, TIME_UNITS} from './tallies.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/units.js').Format} Format */

/** @typedef {{tick: string, value: number, text: string, href?: string}} Bar
 *     text says it in full. */

/** How many letters of ticks fit under a chart. A narrow one hides every other tick. */
const TICK_LETTERS = 76;

const dayName = new Intl.DateTimeFormat('en-GB', {day: 'numeric', month: 'short', timeZone: 'UTC'});
const monthName =
    new Intl.DateTimeFormat('en-GB', {month: 'short', year: 'numeric', timeZone: 'UTC'});

/** The top of a scale: round, and with a half that is whole.
 * @type {(peak: number, format: Format) => number} */
function topFor(peak, format) {
    const unit = format === asSpoken ? TIME_UNITS.find(([, size]) => peak > 2 * size)?.[1] ?? 1 : 1;
    return 2 * Math.ceil(roundTop(peak / unit, format) / 2) * unit;
}

/** Pointing at a bar, or giving it the focus, puts its text in place of the note.
 * @type {(note: string, bars: Bar[], format: Format, classes?: string) => HTMLElement} */
export function barChart(note, bars, format, classes = '') {
    const top = topFor(bars.map(({value}) => value).reduce(higher, 0), format);
    const letters = bars.map(({tick}) => tick.length + 2).reduce(higher, 0);
    const step = Math.ceil(bars.length * letters / TICK_LETTERS);
    const readout = el('p', 'note', note);
    const columns = bars.map(({tick, value, text, href}, i) => {
        const fill = el('i', value > 0 ? 'some' : '');
        fill.style.height = `${known(value) ? 100 * value / top : 0}%`;
        const column = el(href ? 'a' : 'span', '', fill,
            i % step === 0 && el('small', i % (2 * step) ? 'minor' : '', tick));
        column.setAttribute(href ? 'href' : 'role', href ?? 'img');
        column.ariaLabel = text;
        for (const type of ['pointerenter', 'focus'])
            column.addEventListener(type, () => (readout.textContent = text));
        return column;
    });
    const field = el('div', 'tally-bars', ...columns);
    for (const type of ['pointerleave', 'focusout'])
        field.addEventListener(type, () => (readout.textContent = note));
    const crowded = bars.length * letters / step > TICK_LETTERS / 1.7;
    return el('div', `tally ${classes} ${crowded ? 'crowded' : ''}`, readout,
        el('div', 'tally-scale', ...[top, top / 2, 0].map((value) =>
            el('span', '', value ? format(value) : '0'))),
        field);
}

/** Groups by day or by month, with an empty one for each date between them on which no job ended.
 * @type {(groups: Fields[]) => {date: string, label: string, group: Fields}[]} */
export function calendar(groups) {
    const byDate =
        new Map(groups.filter(({name}) => name).map((group) => [words(group.name), group]));
    const dates = [...byDate.keys()].sort(), byMonth = dates[0]?.length === 'YYYY-MM'.length;
    const entries = [], last = new Date(dates[dates.length - 1]);
    for (const at = new Date(dates[0]); at <= last;) {
        const date = at.toISOString().slice(0, dates[0].length);
        const label = (byMonth ? monthName : dayName).format(at);
        entries.push({date, label, group: byDate.get(date) ?? {jobs: 0}});
        if (byMonth) at.setUTCMonth(at.getUTCMonth() + 1);
        else at.setUTCDate(at.getUTCDate() + 1);
    }
    return entries;
}
