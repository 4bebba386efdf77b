// patterns.js - the kinds of jobs that the site runs, and the jobs that are of none.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, section} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {
    asDate, asDuration, asNumber, asPercent, capitalized, counted,
} from '../../../html/script/units.js';
import {ask, query, Refusal} from '../api.js';
import {linkToJob, statePill} from '../job_parts.js';
import {choice, empty, heading, link} from '../parts.js';
import {seesOthers} from '../scope.js';
import {treemap} from '../treemap.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const FAILURE_BANDS = [
    {least: 0, tone: 'rarely', label: 'Under 10% fail'},
    {least: 0.1, tone: 'often', label: '10% to 50% fail'},
    {least: 0.5, tone: 'mostly', label: 'Half or more fail'},
];
const MOSTLY = FAILURE_BANDS[2];

/** @type {(kind: Fields) => typeof MOSTLY} */
const bandOf = (kind) =>
    FAILURE_BANDS.filter(({least}) => figure(kind.failure_rate) >= least).pop() ?? FAILURE_BANDS[0];

/** @type {(kinds: Fields[], key: string) => number} */
const total = (kinds, key) => kinds.reduce((sum, kind) => sum + (figure(kind[key]) || 0), 0);

/** The clusters, each with its centre's figures, and then those that fit none.
 * @type {(found: Fields) => Fields[]} */
const kindsOf = (found) => [
    ...rowsOf(found.clusters).map((cluster, i) =>
        ({...fields(cluster.centre), ...cluster, mark: i + 1,
            name: capitalized(words(cluster.name))})),
    {...fields(found.unclustered), mark: null, name: 'Jobs that fit none'},
].filter((kind) => figure(fields(kind).jobs) > 0);

/** @type {(kinds: Fields[]) => Child} */
function answer(kinds) {
    const named = kinds.filter(({mark}) => mark), hours = total(kinds, 'core_hours');
    const [largest] = [...named].sort((a, b) => figure(b.core_hours) - figure(a.core_hours));
    const failing = named.filter((kind) => bandOf(kind) === MOSTLY);
    return el('p', 'answer', `The jobs fall into ${counted(named.length, 'kind')}.`,
        hours > 0 && ` One takes ${asPercent(figure(largest.core_hours) / hours)} of the ` +
            `core-hours: ${words(largest.name).replace(/^./, (first) => first.toLowerCase())}.`,
        failing.length > 0 && ' Kinds that mostly fail have ' +
            `${asPercent(total(failing, 'jobs') / total(kinds, 'jobs'))} of the jobs.`);
}

/** @type {(kind: Fields) => string[]} */
const figuresOf = (kind) => [counted(figure(kind.jobs), 'job'),
    counted(figure(kind.core_hours), 'core-hour'), `${asPercent(figure(kind.failure_rate))} fail`];

/** @type {(kind: Fields) => HTMLElement} */
const badge = (kind) => el('span', `kind-mark ${bandOf(kind).tone}`, String(kind.mark ?? '?'));

/** @type {(kinds: Fields[]) => Child} */
function picture(kinds) {
    const key = query.size === 'core-hours' ? 'core_hours' : 'jobs';
    const shown = kinds.filter((kind) => figure(kind[key]) > 0)
        .sort((a, b) => figure(b[key]) - figure(a[key]));
    const width = innerWidth > 760 ? 2.6 : 0.8;
    const boxes =
        treemap(shown.map((kind) => figure(kind[key])), {left: 0, top: 0, width, height: 1});
    const readout = el('p', 'note kind-readout', 'Point at a box, or touch it, for its figures.');
    const map = el('div', 'kinds', ...shown.map((kind, i) => {
        const text = `${kind.name}: ${figuresOf(kind).join(', ')}`, box = boxes[i];
        const element = el('button', bandOf(kind).tone, el('span', '',
            el('b', '', el('i', '', String(kind.mark ?? '?')), el('span', '', words(kind.name))),
            ...figuresOf(kind).map((line) => el('small', '', line))));
        element.ariaLabel = text;
        Object.assign(element.style, {
            left: `${100 * box.left / width}%`, width: `${100 * box.width / width}%`,
            top: `${100 * box.top}%`, height: `${100 * box.height}%`,
        });
        for (const type of ['pointerenter', 'focus'])
            element.addEventListener(type, () => readout.replaceChildren(badge(kind), text));
        return element;
    }));
    map.style.aspectRatio = String(width);
    return el('section', 'card',
        el('div', 'kinds-key',
            choice('size', [['', 'Area by jobs'], ['core-hours', 'By core-hours']]),
            ...FAILURE_BANDS.map(({tone, label}) => el('span', 'note', el('i', tone), label))),
        map, readout);
}

/** @type {(kinds: Fields[]) => Child} */
const kindTable = (kinds) => section('Kinds', table(kinds, {
    name: {title: 'Kind', cell: (kind) => el('span', '', badge(kind), words(kind.name))},
    jobs: {title: 'Jobs', bar: true},
    core_hours: {title: 'Core-hours', bar: true},
    failure_rate: {title: 'Failed', format: asPercent, bar: true},
    runtime_seconds: {title: 'Typical time', format: asDuration},
    cores: 'Cores',
    cpu_efficiency: 'CPU used',
    memory_efficiency: 'Memory used',
}), el('p', 'note', 'A failure cuts a run short, so the failures of a short kind describe it and ' +
    'predict nothing. Timeouts, lack of memory and lost nodes count as failures.'));

/** @type {(misfits: Fields) => Child} */
const misfitTable = ({jobs, largest}) => figure(jobs) > 0 && section('Jobs that fit none',
    el('p', 'note', `Of ${counted(figure(jobs), 'job')}, those with the most core-hours.`),
    table(largest, {
        id: {title: 'Job', cell: ({id, cluster}) => linkToJob({id, cluster})},
        name: 'Name',
        user: {title: 'User', cell: ({user}) =>
            !!user && link(words(user), 'jobs', {user, from: 'all'})},
        state: {title: 'Ending', cell: statePill},
        core_hours: {title: 'Core-hours', format: asNumber},
        description: 'What it was like',
    }));

/** @type {import('../views.js').Page['show']} */
export async function show(visit) {
    const visible = await ask('similarity').catch((error) => {
        if (error instanceof Refusal && error.message.includes('nomad analyze')) return null;
        throw error;
    });
    const offersSums = !!visible?.site_clusters, showsSums = offersSums && query.who === 'all';
    const sums = rowsOf(visible?.site_clusters), analysed = figure(visible?.analyzed);
    /** @type {?Fields} */
    const found = showsSums ? {jobs: total(sums, 'jobs'), clusters: sums} : visible;
    const whose = showsSums ? ' of the common kinds'
        : !offersSums ? '' : seesOthers(visit) ? ' that you may see' : ' of yours';
    const top = heading('Patterns', found &&
        `${counted(figure(found.jobs), 'finished job')}${whose}` +
        `, grouped by length, size and use${known(analysed) ? `, as of ${asDate(analysed)}` : ''}`,
    offersSums &&
        choice('who', [['', seesOthers(visit) ? 'My accounts\'' : 'Mine'], ['all', 'Everyone\'s']]));
    if (!found) {
        return [top, empty('The jobs have not been analysed.', 'The collector does that every 10 ' +
            'minutes, and ', el('code', '', 'nomad analyze'), ' does it now.')];
    }
    const kinds = kindsOf(found), misfits = misfitTable(fields(found.unclustered));
    return rowsOf(found.clusters).length
        ? [top, answer(kinds), picture(kinds), kindTable(kinds), misfits]
        : [top, empty('No pattern shows yet.', showsSums
            ? 'A kind shows once five other people have jobs of it.'
            : 'It takes five finished jobs that are alike.'), misfits];
}
