// waste.js - what jobs held and did not use, and whose they were.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, meter, section} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {asNumber, asPercent, capitalized, counted, DAY} from '../../../html/script/units.js';
import {ask, query} from '../api.js';
import {barChart, calendar} from '../bar_chart.js';
import {linkToJob} from '../job_parts.js';
import {changeLink, empty, heading, later, link} from '../parts.js';
import {furtherBack, jobsPeriod, period, periodChooser, statsPeriod} from '../period.js';
import {asCents, asMoney, idleWorth, isLowerBound, wasteOf} from '../tallies.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const USUAL_PERIOD = '30d', MOST_GROUPS = 200, MOST_DAYS = 100, LEADERS = 3;

/** jobs is what puts the jobs that matter first in their list. */
const RESOURCES = [
    {key: 'cores', title: 'Idle cores', jobs: {sort: '-idle'},
        meaning: 'A core is idle while a job holds it and does not compute on it.'},
    {key: 'gpus', title: 'Idle GPUs', jobs: {sort: '-time', min: 'gpus=1'},
        meaning: 'A GPU\'s use is known where a job ran with --nomad and had it to itself.'},
    {key: 'memory', title: 'Idle memory', jobs: {sort: 'memory-efficiency'},
        meaning: 'Idle memory is what a job asked for beyond its peak, for as long as it ran.'},
];
const chosen = RESOURCES.find(({key}) => key === query.resource) ?? RESOURCES[0];

/** @type {(by: string, limit?: number) => Promise<Fields>} */
const askBy = (by, limit) => ask('stats', {waste: true, by, limit, ...statsPeriod(USUAL_PERIOD)});

/** @type {(stats: Fields) => HTMLElement} */
const resourceTiles = (stats) => el('div', 'tiles resources', ...RESOURCES.map(({key, title}) => {
    const {unit, total, not_measured: reason} = wasteOf(stats, key);
    const {idle_hours: hours, idle_share: share, idle_cost: cost, measured_share: seen} =
        fields(total);
    const element = changeLink(el('h3', '', title), {resource: key}, key === chosen.key);
    element.className = 'tile';
    if (reason) {
        element.append(el('b', 'absent', 'not measured'),
            el('span', 'note', `${capitalized(words(reason))}.`));
        return element;
    }
    element.append(el('b', '', asNumber(figure(hours)), el('small', '', ` ${unit}`),
        known(figure(cost)) && el('span', 'cost', asMoney(figure(cost), stats.currency))),
    meter(figure(share)), el('span', 'note', `${asPercent(figure(share))} of ${figure(seen) < 0.995
        ? `what was measured, which is ${asPercent(figure(seen))} of ` : ''}what jobs held`));
    return element;
}));

/** @type {(stats: Fields) => Child} */
function answer(stats) {
    const {unit, total, groups} = wasteOf(stats, chosen.key);
    const idle = figure(fields(total).idle_hours);
    if (!known(idle)) return null;
    const leaders = rowsOf(groups).filter((row) => figure(row.idle_hours) > 0);
    const theirs = leaders.slice(0, LEADERS).reduce((sum, row) => sum + figure(row.idle_hours), 0);
    return el('p', 'answer',
        'Jobs left ', isLowerBound(fields(total)) && 'at least ', `${asNumber(idle)} ${unit} idle.`,
        leaders.length > LEADERS &&
            ` ${LEADERS} users account for ${asPercent(theirs / idle)} of that.`,
        idleWorth(stats) && ` At the site's rates, ${idleWorth(stats)}.`);
}

/** @type {(stats: Fields) => Child} */
function ranking(stats) {
    const by = words(stats.by);
    const {groups, unit, groups_left_out: leftOut} = wasteOf(stats, chosen.key);
    const isPartial = rowsOf(groups).some((row) => figure(row.measured_share) < 0.995);
    return section(`By ${by}`, table(groups, {
        name: {title: capitalized(by), cell: ({name}) => (name
            ? link(words(name), 'jobs', {[by]: name, ...jobsPeriod(USUAL_PERIOD), ...chosen.jobs})
            : `no ${by}`)},
        idle_hours: {title: `Idle ${unit}`, format: asNumber, bar: true},
        idle_share: 'Of held',
        ...(isPartial && {measured_share: 'Measured'}),
        idle_cost: {title: words(stats.currency) || 'Cost', format: asCents},
        worst_job: {title: 'Worst job', cell: ({worst_job: id}) => !!id && linkToJob({id})},
    }), figure(leftOut) > 0 && el('p', 'note',
        `Not listed: ${counted(figure(leftOut), by)} with less. See "nomad stats --waste".`));
}

/** @type {(stats: Fields) => Promise<Child[]>} */
async function trend(stats) {
    const span = (figure(stats.to_time) || Date.now() / 1000) - figure(stats.from_time);
    const by = span > MOST_DAYS * DAY ? 'month' : 'day';
    const {groups, unit} = wasteOf(await askBy(by), chosen.key);
    const bars = calendar(rowsOf(groups)).map(({label, group}) => {
        const value = figure(group.idle_hours);
        return {tick: label, value, text: `${label}: ${known(value)
            ? `${asNumber(value)} ${unit}, ${asPercent(figure(group.idle_share))} of those measured`
            : group.jobs ? 'not measured' : 'no job held any'}`};
    });
    return [bars.length > 2 && section('Over time',
        barChart(`Measured idle ${unit}, by the ${by} of each job's end`, bars, asNumber))];
}

/** @type {import('../views.js').Page['show']} */
export async function show({me}) {
    const [users, accounts] =
        await Promise.all(['user', 'account'].map((by) => askBy(by, MOST_GROUPS)));
    const when = period(USUAL_PERIOD).words, jobs = figure(users.jobs);
    const top = heading('Waste',
        `Held and not used by the ${counted(jobs, 'job')} that ended ${when}` +
            (users.all_users ? '' : ', of those that you may see'),
        periodChooser(USUAL_PERIOD, ['7d', '30d', '90d', '365d']));
    if (!jobs) return [top, empty(`No job ended ${when}.`, furtherBack())];
    const hasRates = RESOURCES.some(({key}) => known(figure(wasteOf(users, key).rate)));
    return [top, answer(users), resourceTiles(users),
        el('div', 'columns rankings', ranking(users), ranking(accounts)),
        !wasteOf(users, chosen.key).not_measured && later(trend(users)),
        el('p', 'note', `${chosen.meaning} Nothing is estimated for what was not measured. `,
            !hasRates && me.admin === true &&
                'With [rates] in nomad.toml, this page also gives it in money. ',
            link('Histograms', 'histograms', {from: query.from, to: query.to}),
            ' show how use is spread over the jobs.')];
}
