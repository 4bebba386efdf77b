// efficiency.js - how much of what a user's jobs held they used, over time, and which wasted most.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, present, section} from '../../../html/script/dom.js';
import {asNumber, asPercent, counted} from '../../../html/script/units.js';
import {copyable} from '../../../html/script/widgets.js';
import {ask, query} from '../api.js';
import {jobPath, linkToJob, shareTile} from '../job_parts.js';
import {actionLink, changeLink, empty, heading, later} from '../parts.js';
import {period, periodChooser, statsPeriod} from '../period.js';
import {ownUser, seesOthers} from '../scope.js';
import {shareCharts} from '../share_chart.js';
import {isLowerBound, wasteOf} from '../tallies.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const USUAL_PERIOD = '90d', MAX_DAYS = 4000, MAX_NAMES = 200, MAX_CULPRITS = 5;
/** Such advice says nothing of what was idle, so any other comes first. */
const ASKS_FOR_MORE = /(-limit|out-of-memory)$/;
const RESOURCES =
    [['cores', 'CPU', 'blue'], ['memory', 'Memory', 'purple'], ['gpus', 'GPU', 'green']];

/** @type {(stats: Fields) => Fields} */
const limitUse = (stats) => fields(fields(stats.figures).time_efficiency);
/** @type {(waste: Fields, unit: unknown) => string} */
const idleText = (waste, unit) => `${asNumber(figure(waste.idle_hours))} ${unit}`;

/** @type {(byDay: Fields, limits: Fields, resources: string[][]) => HTMLElement} */
function totalTiles(byDay, limits, resources) {
    const tiles = resources.map(([key, title]) => {
        const {total, unit, not_measured: why} = wasteOf(byDay, key), sums = fields(total);
        return shareTile(title, 1 - figure(sums.idle_share), present([
            `used; ${idleText(sums, unit)} idle`,
            known(figure(sums.idle_cost)) &&
                `worth ${asNumber(figure(sums.idle_cost))} ${words(byDay.currency)}`.trim(),
            isLowerBound(sums) &&
                `${asPercent(figure(sums.measured_share))} of the hours held were measured`,
        ]).join('; '), words(why));
    });
    const {mean, not_measured: why} = limitUse(limits);
    return el('div', 'tiles', ...tiles,
        shareTile('Time limit', figure(mean), 'used, on average', words(why)));
}

/** @type {(byDay: Fields, limits: Fields, resources: string[][]) =>
 *     import('../share_chart.js').Series[]} */
const seriesOf = (byDay, limits, resources) => [
    ...resources.map(([key, title, color]) => ({
        title, color, days: rowsOf(wasteOf(byDay, key).groups).map((day) => ({
            date: words(day.name), whole: figure(day.measured_hours),
            used: figure(day.measured_hours) - figure(day.idle_hours),
        })),
    })),
    {title: 'Time limit', color: 'teal', days: rowsOf(limits.groups).map((day) => {
        const whole = figure(limitUse(day).count);
        return {date: words(day.name), whole, used: whole * figure(limitUse(day).mean)};
    })},
];

/** Each resource in turn names its next worst, so that one which is counted in large numbers does
 * not crowd out the others.
 * @type {(byName: Fields) => Fields[]} */
function worstNames(byName) {
    const rankings = ['gpus', 'cores', 'memory'].map((key) => rowsOf(wasteOf(byName, key).groups)
        .filter(({idle_hours: idle}) => figure(idle) > 0));
    const inTurn = rankings.flatMap((ranking) => ranking.map((group, rank) => ({group, rank})))
        .sort((a, b) => a.rank - b.rank || figure(b.group.idle_share) - figure(a.group.idle_share))
        .map(({group}) => group);
    return inTurn.filter(({name}, i) => inTurn.findIndex((other) => other.name === name) === i)
        .slice(0, MAX_CULPRITS);
}

/** The advice of the first of these runs that has any. An id that several clusters have cannot be
 * asked for, and is left to its link.
 * @type {(ids: unknown[]) => Promise<Child[]>} */
async function adviceOf(ids) {
    /** @type {(id: unknown, text: string) => HTMLElement} */
    const sentence = (id, text) => el('p', '',
        el('span', 'note', 'Of its most wasteful runs, ', linkToJob({id}), ': '), text);
    let isSampled = false;
    for (const id of ids) {
        const report = await ask(jobPath(id)).catch(() => null);
        if (!report) return [sentence(id, 'Open it for its advice.')];
        const advice = rowsOf(report.advice), line = words(report.sbatch);
        const savings = advice.filter((piece) => !ASKS_FOR_MORE.test(words(piece.id)));
        const isWhole = savings.length === advice.length || !savings.length;
        if (advice.length)
            return [sentence(id, words((savings[0] ?? advice[0]).text)),
                isWhole && line && copyable(line)];
        isSampled ||= fields(report.figure_sources).details === 'sampler';
    }
    const hint = isSampled ? '' : ' A run with --nomad measures more.';
    return [sentence(ids[0], `Its figures do not show what to change.${hint}`)];
}

/** @type {(byName: Fields, worst: Fields) => HTMLElement} */
function culprit(byName, {name, jobs, worst_job: worst}) {
    const wastes = RESOURCES.map(([key]) => wasteOf(byName, key)).flatMap(({groups, unit}) =>
        rowsOf(groups).filter((group) => group.name === name && known(figure(group.idle_hours)))
            .map((waste) => ({waste, unit})));
    const figures = wastes.map(({waste, unit}) => el('li', '',
        el('b', '', idleText(waste, unit)), ' idle',
        el('span', 'note', ` · ${asPercent(1 - figure(waste.idle_share))} used`)));
    const ids = new Set([worst, ...wastes.map(({waste}) => waste.worst_job)].filter(Boolean));
    return el('div', 'culprit',
        el('div', '', el('h3', '', words(name) || '(no name)',
            el('span', 'note', ` · ${counted(figure(jobs), 'run')}`)), el('ul', '', ...figures)),
        later(adviceOf([...ids])));
}

/** @type {import('../views.js').Page['show']} */
export async function show(visit) {
    const {from, to, words: when} = period(USUAL_PERIOD);
    const user = query.user || (seesOthers(visit) && ownUser(visit));
    const filter = {user, ...statsPeriod(USUAL_PERIOD)};
    const [byDay, limits, byName] = await Promise.all([
        ask('stats', {...filter, by: 'day', waste: 1, limit: MAX_DAYS}),
        ask('stats', {...filter, by: 'day', figure: 'time-efficiency', limit: MAX_DAYS}),
        ask('stats', {...filter, by: 'name', waste: 1, limit: MAX_NAMES})]);
    const cores = fields(wasteOf(byDay, 'cores').total), count = figure(byDay.jobs);
    const top = heading(query.user ? `Efficiency of ${query.user}` : 'My efficiency',
        count > 0 && `${counted(count, 'job')} ended ${when}${known(figure(cores.idle_share))
            ? `, and used ${asPercent(1 - figure(cores.idle_share))} of ` +
                `${asNumber(figure(cores.measured_hours))} core-hours` : ''}.`,
        !!query.user && actionLink('Their jobs', 'jobs', {user}),
        actionLink('Histograms', 'histograms', {user, from: query.from || (!to && USUAL_PERIOD), to}),
        periodChooser(USUAL_PERIOD, ['7d', '30d', '90d', '365d']));
    if (!count)
        return [top, empty(`No job${query.user ? '' : ' of yours'} ended ${when}.`,
            'Jobs count here once they have ended. ',
            (from || to) && changeLink('Look further back.', {from: 'all', to: null}))];
    const resources = RESOURCES.filter(([key]) =>
        key !== 'gpus' || figure(fields(wasteOf(byDay, key).total).jobs) > 0);
    return [top, totalTiles(byDay, limits, resources),
        shareCharts(seriesOf(byDay, limits, resources), from ? figure(byDay.from_time) : NaN,
            figure(byDay.to_time), {user: query.user}),
        section('Where the most was left idle', ...worstNames(byName).map((worst) =>
            culprit(byName, worst)))];
}
