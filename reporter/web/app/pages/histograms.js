// histograms.js - how run time, wait, size and efficiency are spread over the jobs.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, section} from '../../../html/script/dom.js';
import {
    asBytes, asDuration, asNumber, asPercent, capitalized, counted,
} from '../../../html/script/units.js';
import {address, ask, query} from '../api.js';
import {barChart} from '../bar_chart.js';
import {changeForm, choice, empty, heading} from '../parts.js';
import {furtherBack, jobsPeriod, period, periodChooser, statsPeriod} from '../period.js';
import {listed} from '../tallies.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */
/** @typedef {import('../api.js').Query} Query */

/**
 * @typedef {{format: import('../../../html/script/units.js').Format, suffix: string,
 *     grain: number}} Unit A filter takes a figure with its suffix. grain is the least step.
 * @typedef {{word: string, key: string, title: string, unit: Unit}} Figure
 */

const USUAL_PERIOD = '30d', MOST_GROUPS = 12;
const FILTERS = ['partition', 'user', 'account'];

const TIME = {format: asDuration, suffix: 's', grain: 0.001};
const COUNT = {format: asNumber, suffix: '', grain: 1};
const SIZE = {format: asBytes, suffix: 'B', grain: 1};
const SHARE = {format: asPercent, suffix: '', grain: 1e-9};

/** @type {Figure[]} */
const FIGURES = [
    {word: 'time', key: 'wall_seconds', title: 'Run time', unit: TIME},
    {word: 'wait', key: 'wait_seconds', title: 'Wait', unit: TIME},
    {word: 'cpus', key: 'cpus', title: 'CPUs', unit: COUNT},
    {word: 'efficiency', key: 'cpu_efficiency', title: 'CPU used', unit: SHARE},
    {word: 'memory', key: 'memory_peak_bytes', title: 'Peak memory', unit: SIZE},
    {word: 'memory-efficiency', key: 'memory_efficiency', title: 'Memory used', unit: SHARE},
    {word: 'nodes', key: 'nodes', title: 'Nodes', unit: COUNT},
    {word: 'time-efficiency', key: 'time_efficiency', title: 'Time limit used', unit: SHARE},
];

/** @type {(unit: Unit, from: number, below: number) => string} */
function rangeWords({format}, from, below) {
    if (!known(below)) return `${format(from)} or more`;
    if (format === asNumber)
        return below - 1 === from ? format(from) : `${format(from)} to ${format(below - 1)}`;
    return from ? `${format(from)} to under ${format(below)}` : `Under ${format(below)}`;
}

/** @type {(subject: Figure, value: number) => Query[string]} */
const bound = ({word, unit}, value) => known(value) &&
    `${word}=${unit === SHARE ? `${+(100 * value).toFixed(7)}%` : value + unit.suffix}`;

/** Shares are drawn from 0 to 100%, also where the jobs fill only a part of that.
 * @type {(subject: Figure, all: Fields) => Fields[]} */
function binsOf({key, unit}, all) {
    const bins = rowsOf(fields(fields(all.figures)[key]).histogram);
    const tenths = Array.from({length: 10}, (_, i) => ({from: i / 10, below: (i + 1) / 10}));
    return unit === SHARE ? [...tenths, ...bins.filter(({from}) => from === 1)] : bins;
}

/** Every group is drawn on the bins of all the jobs, so that the charts line up.
 * @type {(title: string, subject: Figure, own: Fields, all: Fields, filter: Query) => Child} */
function histogram(title, subject, own, all, filter) {
    const {unit} = subject, {format} = unit, spread = fields(fields(own.figures)[subject.key]);
    const count = figure(spread.count);
    if (!count) {
        return section(title, el('p', 'absent', `Not measured: ${words(spread.not_measured)}.`));
    }
    const jobsFrom = new Map(rowsOf(spread.histogram).map(({from, jobs}) => [from, figure(jobs)]));
    const bars = binsOf(subject, all).map((bin) => {
        const from = figure(bin.from), below = figure(bin.below), jobs = jobsFrom.get(from) ?? 0;
        const range = rangeWords(unit, from, below);
        return {
            tick: unit === COUNT ? range.replace(' to ', '–') : format(from).replace('.0', ''),
            value: jobs, text: `${range}: ${counted(jobs, 'job')}, ${asPercent(jobs / count)}`,
            href: jobs ? address('jobs', {...filter, min: bound(subject, from),
                max: bound(subject, below - unit.grain)}) : undefined,
        };
    });
    const unmeasured = figure(own.jobs) - count;
    return section(title, el('p', 'median', 'Median ', el('b', '', format(figure(spread.median))),
        `, mean ${format(figure(spread.mean))}, highest ${format(figure(spread.max))}`),
    barChart(counted(count, 'job') +
        (unmeasured ? `; not measured in ${asNumber(unmeasured)} more` : ''),
        bars, asNumber, unit === COUNT ? '' : 'edges'));
}

/** @type {(by: string, name: string) => Query} */
function groupFilter(by, name) {
    if (by !== 'month') return {[by]: name};
    const [year, month] = name.split('-').map(Number);
    const first = `${name}-01`, last = `${name}-${new Date(Date.UTC(year, month, 0)).getUTCDate()}`;
    return {from: query.from > first && query.from.includes('-') ? query.from : first,
        to: query.to < last && query.to.includes('-') ? query.to : last};
}

/** @type {(stats: Fields) => Child} */
function answer({figures}) {
    /** @type {(key: string, say: (median: number) => string) => string[]} */
    const part = (key, say) => [figure(fields(fields(figures)[key]).median)].filter(known).map(say);
    const parts = [
        ...part('wait_seconds', (median) => `waited ${asDuration(median)}`),
        ...part('wall_seconds', (median) => `ran for ${asDuration(median)}`),
        ...part('cpus', (median) => `held ${counted(median, 'CPU')}`),
        ...part('cpu_efficiency', (median) => `used ${asPercent(median)} of its CPU time`),
    ];
    return parts.length > 0 &&
        el('p', 'answer', `A typical job ${listed(parts)}.`);
}

/** @type {import('../views.js').Page['show']} */
export async function show() {
    const {by} = query, subject = FIGURES.find(({word}) => word === query.figure) ?? FIGURES[0];
    const inUse = FILTERS.filter((name) => query[name]);
    const narrowed = Object.fromEntries(inUse.map((name) => [name, query[name]]));
    const stats = await ask('stats', {
        histogram: true, by, limit: MOST_GROUPS, ...narrowed, ...statsPeriod(USUAL_PERIOD),
        figure: (by ? [subject] : FIGURES).map(({word}) => word).join(),
    });
    const when = period(USUAL_PERIOD).words, filter = {...narrowed, ...jobsPeriod(USUAL_PERIOD)};
    const top = [
        heading('Histograms', `Of the ${counted(figure(stats.jobs), 'job')} that ended ${when}` +
            `${stats.all_users ? '' : ' and that you may see'}. A bar leads to its jobs.`,
        periodChooser(USUAL_PERIOD, ['7d', '30d', '90d', '365d'])),
        !by && answer(stats),
        el('div', 'controls slicers',
            changeForm('controls', ...FILTERS.map((name) => Object.assign(el('input', ''), {
                name, value: query[name] ?? '', size: 9, autocapitalize: 'none',
                placeholder: capitalized(name), ariaLabel: capitalized(name),
            })), el('button', 'action', 'Filter')),
            choice('by', [['', 'All'], ...[...FILTERS, 'month'].map((name) =>
                /** @type {[string, string]} */ ([name, `By ${name}`]))])),
        by && el('div', 'controls',
            choice('figure', FIGURES.map(({word, title}, i) => [i ? word : '', title]))),
    ];
    if (!stats.jobs) {
        return [...top, empty(`No job${inUse.length ? ' that matches' : ''} ended ${when}.`,
            inUse.length > 0 && 'Clear a filter. ', furtherBack())];
    }
    const together = () => FIGURES.map((each) => histogram(each.title, each, stats, stats, filter));
    const charts = !by ? together() : [
        histogram(`${subject.title} of all`, subject, stats, stats, filter),
        ...rowsOf(stats.groups).map((group) => histogram(words(group.name) || `No ${by}`, subject,
            group, stats, {...filter, ...groupFilter(by, words(group.name))})),
    ];
    const leftOut = figure(stats.groups_left_out);
    return [...top, el('div', 'columns', ...charts), leftOut > 0 && el('p', 'note',
        `Not shown: ${counted(leftOut, by)} ` +
            (by === 'month' ? 'before these.' : 'with fewer jobs.'))];
}
