// period.js - the period that a view's address names, and choosing another.
import {el} from '../../html/script/dom.js';
import {capitalized} from '../../html/script/units.js';
import {query} from './api.js';
import {changeForm, changeLink} from './parts.js';

/** Timelines need a start, also where a period has none. */
export const EARLIEST = '3650d';

/** @type {Record<string, string>} */
const AGES = {
    '1h': 'hour', '6h': '6 hours', '1d': '24 hours', '7d': '7 days', '30d': '30 days',
    '90d': '90 days', '365d': 'year', 'all': 'all',
};

/** The period that the address names. from and to are as the API takes them, and words ends a
 * sentence: "in the last 7 days".
 * @type {(usual: string) => {from?: string, to?: string, words: string}} */
export function period(usual) {
    const {to} = query, from = query.from || (to ? 'all' : usual);
    if (from === 'all') return {to, words: to ? `up to ${to}` : 'so far'};
    const since = /^\d{4}-/.test(from) ? `since ${from}` : `in the last ${AGES[from] ?? from}`;
    return {from, to, words: to ? `from ${from} to ${to}` : since};
}

/** The period that the address names. Without a start, stats would take the last 30 days.
 * @type {(usual: string) => {from: string, to?: string}} */
export function statsPeriod(usual) {
    const {from = '1971-01-01', to} = period(usual);
    return {from, to};
}

/** What makes the list of jobs cover the same.
 * @type {(usual: string) => import('./api.js').Query} */
export const jobsPeriod = (usual) =>
    ({from: query.from || (query.to ? null : usual), to: query.to, who: 'all'});

/** Sets from and to, to one of the ages (keys of AGES) or to any two dates.
 * @type {(usual: string, ages?: string[]) => HTMLElement} */
export function periodChooser(usual, ages = ['1d', '7d', '30d', '90d', '365d']) {
    const chosen = query.to ? '' : query.from || usual;
    const days = ['from', 'to'].map((name) => el('label', '', capitalized(name),
        Object.assign(el('input', ''), {
            type: 'date', name, value: /^\d{4}-\d\d-\d\d$/.test(query[name]) ? query[name] : '',
        })));
    const opener = el('summary', '', 'Dates');
    if (!ages.includes(chosen)) opener.setAttribute('aria-current', 'true');
    const element = el('div', 'choice period', ...ages.map((age) => changeLink(
        capitalized(AGES[age] ?? age), {from: age !== usual && age, to: null}, age === chosen)),
    el('details', '', opener, changeForm('card', ...days, el('button', 'action', 'Show'))));
    element.setAttribute('role', 'group');
    element.ariaLabel = 'Period';
    return element;
}

/** What to do about a period without jobs. */
export const furtherBack = () => (query.from === 'all' && !query.to
    ? 'Jobs show here once the collector has stored them.'
    : changeLink('Look further back.', {from: 'all', to: null}));
