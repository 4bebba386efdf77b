// similar.js - the finished jobs that are most like one, and how they fared.

import {fields, figure, items, known, rowsOf, words} from '../../../html/script/data.js';
import {el, section} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {
    asByteRate, asBytes, asDate, asDuration, asNumber, asPercent, capitalized, counted,
} from '../../../html/script/units.js';
import {tile} from '../../../html/script/widgets.js';
import {ask, query} from '../api.js';
import {healthBadge, jobPath, linkToJob, moment, statePill} from '../job_parts.js';
import {choice, empty, heading, link} from '../parts.js';
import {seesOthers} from '../scope.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */

/** @type {Record<string, import('../../../html/script/units.js').Format>} */
const FORMATS = {
    share: asPercent, bytes: asBytes, bytes_per_second: asByteRate, seconds: asDuration,
    number: asNumber, flag: (value) => (value >= 0.5 ? 'yes' : 'no'),
};

/** @type {(job: Fields, key: unknown) => number} */
const featureOf = (job, key) => figure(fields(job.features)[words(key)]);

/** @type {(jobs: Fields[], key: unknown) => boolean} */
const anyHas = (jobs, key) => jobs.some((job) => known(featureOf(job, key)));

/** @type {(job: Fields, neighbours: Fields[], kinds: Fields[]) => ?HTMLElement} */
const likeness = (job, neighbours, kinds) => table(
    kinds.filter(({key}) => known(featureOf(job, key)) && anyHas(neighbours, key)).map((kind) => {
        const {key, label, unit} = kind, format = FORMATS[words(unit)];
        const values = neighbours.map((other) => featureOf(other, key)).filter(known);
        const ends = new Set([Math.min(...values), Math.max(...values)].map(format));
        const alike = neighbours.filter((other) => items(other.alike).includes(key)).length;
        return {
            label: capitalized(words(label)), own: format(featureOf(job, key)),
            range: [...ends].join(unit === 'flag' ? ' or ' : ' to '), share: alike / values.length,
        };
    }),
    {label: 'Feature', own: 'This job', range: 'The nearest', share: {title: 'Alike', bar: true}});

/** @type {(reasons: Fields, kinds: Fields[]) => HTMLElement[]} */
const unmeasured = (reasons, kinds) =>
    [...new Set(kinds.map(({key}) => words(reasons[words(key)])))].filter(Boolean).map((reason) =>
        el('p', 'note', `Not measured: ${kinds.filter(({key}) => reasons[words(key)] === reason)
            .map(({label}) => label).join(', ')} (${reason}).`));

/** @type {import('../views.js').Page['show']} */
export async function show(visit) {
    const found =
        await ask(jobPath(visit.part, 'similar'), {run: query.run, limit: query.limit || 10});
    const job = fields(found.job), neighbours = rowsOf(found.neighbours);
    const kinds = rowsOf(found.compared);
    const top = heading(`Jobs like ${visit.part}`, el('span', '',
        linkToJob({...job, run: query.run}), ` ${words(job.name)}: ${words(job.description)}`),
    choice('limit', [['', 'Nearest 10'], ['50', '50']]));
    if (!neighbours.length)
        return [top, empty('There is no other finished job to compare it with.',
            'Look again once more jobs have ended.')];
    const scores = neighbours.map((other) => featureOf(other, 'health_score')).filter(known);
    const rate = figure(found.failure_rate);
    const ownOnly = kinds.filter(({key}) => anyHas([job], key) && !anyHas(neighbours, key));
    /** @type {(all: number[]) => string} */
    const meanScore = (all) =>
        asNumber(Math.round(100 * all.reduce((a, b) => a + b, 0) / all.length));
    return [top,
        el('div', 'tiles',
            tile('Failed', `${found.failed_jobs} of ${neighbours.length}`,
                `the nearest among ${counted(figure(found.jobs), 'finished job')}`, rate),
            tile('Their health', meanScore(scores), 'of 100, on average'),
            tile('This job\'s health', meanScore([featureOf(job, 'health_score')]), 'of 100')),
        section('The nearest',
            table(neighbours.map((other) => ({...fields(other.features), ...other})), {
            id: {title: 'Job', cell: linkToJob}, name: 'Name',
            ...(seesOthers(visit) ? {user: 'User'} : {}),
            state: {title: 'State', cell: statePill},
            ended: {title: 'Ended', format: String, cell: ({ended}) => moment(ended)},
            runtime_seconds: 'Time', cpu_efficiency: 'CPU use',
            health_score: {title: 'Health', cell: (other) => healthBadge(other.health_score)},
            distance: {title: 'Distance', format: (distance) => distance.toFixed(3)},
            features: {title: 'With this one', cell: ({id, cluster}) => cluster === job.cluster &&
                link('Compare', jobPath(job.id, 'compare'), {with: id, cluster})},
        })),
        section('What they share', likeness(job, neighbours, kinds),
            ownOnly.length > 0 && el('p', 'note',
                `Not measured in the nearest: ${ownOnly.map(({label}) => label).join(', ')}.`),
            ...unmeasured(fields(found.not_measured), kinds)),
        el('footer', '', known(figure(found.analyzed))
            ? `Jobs were last analysed on ${asDate(figure(found.analyzed))}.`
            : 'The analysis is not complete, so jobs may be missing.')];
}
