// compare.js - what changed from another run, A, to this one, B.

import {fields, figure, items, known, rowsOf, words} from '../../../html/script/data.js';
import {el, meter, section} from '../../../html/script/dom.js';
import {
    asBytes, asCelsius, asDuration, asEnergy, asGrams, asHertz, asMilliseconds, asNumber, asPercent,
    asWatts, capitalized, counted,
} from '../../../html/script/units.js';
import {caveatList} from '../../../html/script/widgets.js';
import {ask, query} from '../api.js';
import {historySection} from '../job_history.js';
import {JOB_ID, jobPath, linkToJob, moment, statePill} from '../job_parts.js';
import {actionLink, changeForm, changeLink, empty, heading, trouble} from '../parts.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

/** @type {Record<string, import('../../../html/script/units.js').Format>} */
const FORMATS = {
    seconds: asDuration, latency_seconds: asMilliseconds, bytes: asBytes, share: asPercent,
    score: (score) => asNumber(Math.round(score * 100)), joules: asEnergy, watts: asWatts,
    hertz: asHertz, celsius: asCelsius, grams: asGrams,
};

/** @type {(value: unknown, unit: unknown) => string} */
const valueText = (value, unit) => words(value) ||
    (FORMATS[words(unit)] ?? asNumber)(figure(value));

/** @type {(change: Fields) => string} */
function changeText({a, b, unit}) {
    const from = figure(a), to = figure(b), times = to / from, sign = to > from ? '+' : '−';
    if (!known(from) || !known(to)) return known(to) ? 'only in B' : 'only in A';
    if (from === to) return 'same';
    if (unit === 'share' || unit === 'score')
        return sign + counted(Math.abs(Math.round(to * 100) - Math.round(from * 100)), 'point');
    if (unit === 'celsius' || !known(times)) return sign + valueText(Math.abs(to - from), unit);
    return times >= 1.995 ? `×${asNumber(times)}` : sign + asPercent(Math.abs(times - 1));
}

/** A run that was cut short is not a faster one.
 * @type {(a: Fields, b: Fields) => string} */
function verdict(a, b) {
    const times = figure(b.wall_seconds) / figure(a.wall_seconds);
    if (a.state !== 'COMPLETED' || b.state !== 'COMPLETED' || !known(times))
        return `What changed from ${a.id} to ${b.id}`;
    const gap = Math.min(Math.abs(times - 1), 0.99);
    const measure = gap < 0.02 ? 'as long as'
        : times >= 1.995 ? `${asNumber(times)} times as long as`
            : `${asPercent(gap)} ${times > 1 ? 'longer' : 'less time'} than`;
    return `${b.id} took ${measure} ${a.id}`;
}

/** @type {(letter: string, run: Fields, advice: Fields[]) => HTMLElement} */
const side = (letter, run, advice) => el('section', `card side ${letter.toLowerCase()}`,
    el('div', 'title', el('h2', '', el('i', 'swatch'), `${letter}: `, linkToJob(run),
        ` ${words(run.name)}`), !!run.state && statePill(run)),
    known(figure(run.started)) &&
        el('p', 'note', `${asDuration(figure(run.wall_seconds))} from `, moment(run.started)),
    ...advice.map(({text}) => el('p', '', el('b', '', `Only for ${letter}: `), words(text))));

/** @type {(title: string, changes: Fields[], isSetup?: boolean) => Child} */
function changeTable(title, changes, isSetup = false) {
    /** @type {(change: Fields, key: string) => HTMLElement} */
    const cell = (change, key) => el('td', `number ${key}`, valueText(change[key], change.unit),
        !isSetup && meter(figure(change[key]) / (change.unit === 'share' || change.unit === 'score'
            ? 1 : Math.max(figure(change.a) || 0, figure(change.b) || 0))));
    return changes.length > 0 && el('div', 'scroller changes', el('table', '',
        el('thead', '', el('tr', '', el('th', '', title),
            ...['A', 'B', 'Change'].map((name) => el('th', 'number', name)))),
        el('tbody', '', ...changes.map((change) => el('tr', '',
            el('td', '', capitalized(words(change.label)), change.scope === 'node' &&
                ' (whole node)'),
            cell(change, 'a'), cell(change, 'b'),
            el('td', 'number', !!change.unit && el('b', '', changeText(change))))))));
}

/** @type {(comparison: Fields) => Child[]} */
function evidence(comparison) {
    const changes = rowsOf(comparison.changes), small = changes.filter(({large}) => !large);
    const advice = fields(comparison.advice);
    /** @type {(letter: string, keys: unknown) => Child} */
    const lacking = (letter, keys) => items(keys).length > 0 && el('p', 'note',
        `Not measured in ${letter}, so not compared: ` +
        `${items(keys).map((key) => fields(comparison.labels)[words(key)] ?? key).join(', ')}.`);
    return [
        el('div', 'columns',
            side('A', {...fields(comparison.a), run: query.run}, rowsOf(advice.only_a)),
            side('B', fields(comparison.b), rowsOf(advice.only_b))),
        caveatList(comparison.notes),
        section('What changed',
            changeTable('Largest change first', changes.filter(({large}) => large)) ||
                el('p', '', changes.length ? 'No figure changed much.'
                    : 'They have no figure in common.'),
            small.length > 0 && el('details', '',
                el('summary', '',
                    `${counted(small.length, 'figure')} that changed little or not at all`),
                changeTable('Figure', small)),
            lacking('A', comparison.only_b), lacking('B', comparison.only_a)),
        section('Set-up', changeTable('What differed', rowsOf(comparison.setup), true)),
    ];
}

/** @type {import('../views.js').Page['show']} */
export async function show({part: id}) {
    const other = query.with ?? '';
    const form = changeForm('controls', Object.assign(el('input', ''), {
        name: 'with', value: other, required: true, size: 12, placeholder: 'Job id',
        ariaLabel: 'The job to compare with',
    }), el('button', 'action', 'Compare'));
    const unanswered = () =>
        heading(`Compare ${id}`, el('span', '', 'Back to ', linkToJob({id})), form);
    if (!JOB_ID.test(other))
        return [unanswered(), historySection(await ask(jobPath(id, 'runs'))) ??
            empty('It has no earlier run.', 'Type the id of any other job above.')];
    try {
        const comparison = await ask(jobPath(other), {compare: id, run: query.run});
        return [heading(verdict(fields(comparison.a), fields(comparison.b)), null, form,
            !query.run && actionLink('Swap', jobPath(other, 'compare'), {with: id})),
        ...evidence(comparison)];
    } catch (error) {
        return [unanswered(), trouble(error),
            el('p', 'empty', changeLink('Choose among its earlier runs', {with: null, run: null}))];
    }
}
