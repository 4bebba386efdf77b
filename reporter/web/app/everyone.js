// everyone.js - the sums of everyone's jobs, which name nobody.

import {fields, figure, known, rowsOf} from '../../html/script/data.js';
import {el, present} from '../../html/script/dom.js';
import {asNumber, asPercent, counted} from '../../html/script/units.js';
import {ask} from './api.js';
import {barChart, calendar} from './bar_chart.js';
import {later, link, panel} from './parts.js';
import {asSpoken, listed} from './tallies.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/dom.js').Child} Child */

/** @type {[string, string, import('../../html/script/units.js').Format][]} */
const DAILY = [
    ['jobs', 'Jobs that ended', asNumber], ['core_hours', 'Their core-hours', asNumber],
    ['mean_wait_seconds', 'Their mean wait', asSpoken],
];
const ENDINGS = {failed: 'failed', timed_out: 'timed out', out_of_memory: 'ran out of memory'};

/** @type {(jobs: Fields) => Child} */
function lastDay(jobs) {
    const counts = jobs.only_own ? fields(jobs.everyone) : jobs, use = figure(counts.cpu_efficiency);
    const mishaps = Object.entries(ENDINGS).filter(([key]) => figure(counts[key]) > 0)
        .map(([key, ending]) => `${asNumber(figure(counts[key]))} ${ending}`);
    return figure(counts.ended) > 0 && el('p', '', present([
        `${counted(figure(counts.ended), 'job')} ended in the last 24 hours`,
        known(use) && `, having used ${asPercent(use)} of their CPUs`, '.',
        mishaps.length > 0 && ` Of those, ${listed(mishaps)}.`]).join(''));
}

/** @type {(cluster: unknown) => Promise<Child[]>} */
async function lastMonth(cluster) {
    const totals = await ask('totals', {cluster}), withheld = figure(totals.days_withheld);
    const days = calendar(rowsOf(totals.days).map((day) => ({...day, name: day.date})));
    const absence = withheld > 0 ? 'no job, or too few people\'s' : 'no job';
    return [
        days.length > 0 && el('div', 'columns three daily', ...DAILY.map(([key, title, format]) =>
            barChart(`${title}, by day`, days.map(({label, group}) => {
                const value = figure(group[key]);
                return {tick: label, value, text: `${label}: ${!group.jobs ? absence
                    : known(value) ? format(value) : 'not measured'}`};
            }), format))),
        withheld > 0 ? el('p', 'note', `Left out: ${counted(withheld, 'day')} of the last 30, on ` +
            'which fewer than five other people\'s jobs ended.')
            : !days.length && el('p', 'note', 'No job ended in the last 30 days.')];
}

/** @type {(status: Fields) => HTMLElement} */
export const everyonesJobs = ({jobs, cluster}) => panel('Everyone\'s jobs',
    [link('Their kinds', 'patterns', {who: !!fields(jobs).only_own && 'all'})],
    lastDay(fields(jobs)), later(lastMonth(cluster)));
