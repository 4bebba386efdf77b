// overview.js - for management: how the system is doing, what the backlog is, and what is wrong.

import {fields, figure, items, known, rowsOf, words} from '../../../html/script/data.js';
import {button, el, present, section} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {
    asDate, asNumber, asPercent, capitalized, counted, DAY,
} from '../../../html/script/units.js';
import {absentTile, tile} from '../../../html/script/widgets.js';
import {address, ask} from '../api.js';
import {barChart, calendar} from '../bar_chart.js';
import {actionLink, heading, later, link, pill} from '../parts.js';
import {keepCurrent} from '../refresh.js';
import {asSpoken, idleWorth, listed, wasteOf} from '../tallies.js';
import {blindSpots, troublesOf} from '../troubles.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */
/** @typedef {import('../troubles.js').Trouble} Trouble */

const DAYS = 30, MOST_TROUBLES = 8;
/** Records that begin later than this into the earlier period would make any change look large. */
const LATE_START = 4 * DAY;

/** Slurm's reasons, by how they begin.
 * @type {[RegExp, string][]} */
const REASONS = [
    [/^(Priority|Resources)$/, 'for their turn'],
    [/^Dependency/, 'for other jobs to end'],
    [/^JobHeld/, 'on hold'],
    [/^(Assoc|QOS|Max|JobArrayTaskLimit)/, 'at a limit on their user or account'],
    [/^(BeginTime|Reservation)/, 'for a set time'],
    [/^(ReqNodeNotAvail|Nodes required|PartitionDown)/, 'for nodes that are out of service'],
];

/** @type {(status: Fields, troubles: Trouble[], isBlind: boolean) => HTMLElement} */
function verdict(status, troubles, isBlind) {
    const nodes = fields(status.nodes), queue = fields(status.queue);
    const urgent = troubles.filter(({isUrgent}) => isUrgent).length;
    const isCurrent = !nodes.not_measured && !nodes.stale;
    const [tone, title] = urgent ? ['bad', counted(urgent, 'urgent problem')]
        : !isCurrent ? ['', 'The cluster\'s present state is not known']
            : troubles.length
                ? ['fair', `Working, with ${counted(troubles.length, 'thing')} to look at`]
                : ['good', isBlind ? 'Working, with no known problem' : 'Working well'];
    const busy = figure(nodes.allocated_cpus) / figure(nodes.usable_cpus);
    return el('section', `card judgement ${tone}`, el('h2', '', title), el('p', '', present([
        nodes.stale === true && `These figures are from ${asDate(figure(nodes.time))}.`,
        known(busy) && `Jobs hold ${asPercent(busy)} of the CPUs that are in service.`,
        !queue.not_measured && `${counted(figure(queue.running_jobs), 'job')} running, ` +
            `${asNumber(figure(queue.pending_jobs))} waiting.`,
        !!nodes.not_measured && `${capitalized(words(nodes.not_measured))}.`,
    ]).join(' ')));
}

/** @type {(status: Fields) => HTMLElement} */
function presentTiles(status) {
    const nodes = fields(status.nodes), jobs = fields(status.jobs), count = figure(nodes.count);
    /** @type {(name: string, held: unknown, all: unknown, busy: unknown) => Child} */
    function heldTile(name, held, all, busy) {
        const share = figure(held) / figure(all);
        return known(share) && tile(`${name} held by jobs`, asPercent(share),
            `of ${asNumber(figure(all))}` +
                (known(figure(busy)) ? `; measured use is ${asPercent(figure(busy))}` : ''), share);
    }
    const serving = count - figure(nodes.unavailable), ended = figure(jobs.ended);
    const completed = figure(jobs.completed), span = figure(status.time) - figure(jobs.from_time);
    return el('div', 'tiles',
        nodes.not_measured ? absentTile('Nodes in service', nodes.not_measured)
            : tile('Nodes in service', asNumber(serving), `of ${asNumber(count)}`, serving / count),
        heldTile('CPUs', nodes.allocated_cpus, nodes.usable_cpus, fields(status.cpu).busy),
        heldTile('GPUs', nodes.allocated_gpus, nodes.gpus, fields(status.gpus).utilization),
        ended > 0 && tile('Jobs that ended well', asPercent(completed / ended),
            `of ${asNumber(ended)} in the last ${asSpoken(span)}`, completed / ended));
}

/** @type {(queue: Fields) => string} */
function whyWaiting(queue) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const {name, pending_jobs: jobs} of rowsOf(queue.reasons)) {
        const why = REASONS.find(([start]) => start.test(words(name)))?.[1] ?? 'for other reasons';
        counts.set(why, (counts.get(why) ?? 0) + figure(jobs));
    }
    const parts = [...counts].sort((a, b) => b[1] - a[1])
        .map(([why, jobs]) => `${asNumber(jobs)} ${why}`);
    return parts.length > 1 ? `: ${listed(parts)}`
        : [...counts.keys()].map((why) => ` ${why}`).join('');
}

/** @type {(status: Fields) => Child} */
function backlog(status) {
    const queue = fields(status.queue), waiting = figure(queue.pending_jobs);
    const work = figure(queue.pending_cpu_seconds) / figure(fields(status.nodes).usable_cpus);
    const longest = figure(queue.longest_wait_seconds);
    return section('What is the backlog?', el('p', 'plainly', queue.not_measured
        ? `Not measured: ${queue.not_measured}.`
        : !waiting ? 'There is none: no job is waiting.' : present([
            known(work) && work > 0 && `Up to ${asSpoken(work)} of work for the whole cluster, ` +
                'going by the jobs\' time limits.',
            `${counted(waiting, 'job')} ${waiting === 1 ? 'waits' : 'wait'}${whyWaiting(queue)}.`,
            known(longest) && `The longest has waited ${asSpoken(longest)}.`,
        ]).join(' ')),
    table(rowsOf(queue.partitions).filter((row) => figure(row.pending_jobs) > 0), {
        name: 'Partition', running_jobs: 'Running', pending_jobs: {title: 'Waiting', bar: true},
        longest_wait_seconds: {title: 'Longest wait', format: asSpoken},
    }));
}

/** @type {(trouble: Trouble) => HTMLElement} */
const troubleItem = ({isUrgent, fact, detail, path}) => el('li', '',
    isUrgent ? pill('urgent', 'bad') : pill('watch', 'fair'),
    el('div', '', link(fact, path), el('p', 'note', detail)));

/** @type {(troubles: Trouble[], blind: string[]) => Child} */
const wrongs = (troubles, blind) => section('What is wrong?',
    !troubles.length
        ? el('p', 'plainly', blind.length ? 'Nothing in what was checked.' : 'Nothing.')
        : el('ul', 'troubles', ...troubles.slice(0, MOST_TROUBLES).map(troubleItem)),
    troubles.length > MOST_TROUBLES &&
        el('p', '', link(`And ${asNumber(troubles.length - MOST_TROUBLES)} more`, 'cluster')),
    blind.length > 0 && el('p', 'note', blind.join(' ')));

/** @type {(now: number, before: number) => string} */
function change(now, before) {
    if (!known(now / before)) return '';
    const share = Math.abs(now / before - 1);
    return share < 0.005 ? `as in the ${DAYS} days before`
        : `${asPercent(share)} ${now > before ? 'more' : 'fewer'} than in the ${DAYS} days before`;
}

/** @type {(stats: Fields) => number} */
const medianWait = (stats) => figure(fields(fields(stats.figures).wait_seconds).median);

/** @type {(stats: Fields) => HTMLElement} */
function idleTile(stats) {
    const {total, not_measured: reason} = wasteOf(stats, 'cores');
    return reason ? absentTile('Held but idle', reason)
        : tile('Held but idle', asPercent(figure(fields(total).idle_share)),
            present(['of core-hours', idleWorth(stats)]).join('; '));
}

/** @type {(cluster: unknown) => Promise<Child[]>} */
async function lastMonth(cluster) {
    const recent = {cluster, from: `${DAYS}d`};
    const earlier = {cluster, from: `${2 * DAYS}d`, to: `${DAYS}d`};
    const [now, before, waste] = await Promise.all([
        ask('stats', {...recent, by: 'day', figure: 'wait'}),
        ask('stats', {...earlier, by: 'day', figure: 'wait'}),
        ask('stats', {...recent, by: 'user', waste: true, limit: 1}),
    ]);
    const title = `The last ${DAYS} days`;
    if (!now.jobs) return [section(title, el('p', 'plainly', 'No job ended in them.'))];
    const began = Date.parse(words(rowsOf(before.groups)[0]?.name)) / 1000;
    const past = began < figure(before.from_time) + LATE_START ? before : {};
    const cores = wasteOf(waste, 'cores'), hours = figure(fields(cores.total).held_hours);
    const users = rowsOf(cores.groups).length + figure(cores.groups_left_out);
    const days = calendar(rowsOf(now.groups)).slice(-DAYS), wait = medianWait(now);
    /** @type {(note: string, of: (day: Fields) => number, format: typeof asNumber) => Child} */
    const daily = (note, of, format) => barChart(note, days.map(({date, label, group}) => ({
        tick: label, value: of(group), text: `${note} on ${label}: ${format(of(group))}`,
        href: address('jobs', {cluster, from: date, to: date, who: 'all'}),
    })), format);
    return [section(title,
        el('div', 'tiles',
            tile('Jobs', asNumber(figure(now.jobs)), change(figure(now.jobs), figure(past.jobs))),
            known(hours) &&
                tile('Core-hours delivered', asNumber(hours), `to ${counted(users, 'user')}`),
            known(wait) && tile('Typical wait', asSpoken(wait), known(medianWait(past))
                ? `${asSpoken(medianWait(past))} in the ${DAYS} days before`
                : 'half of the jobs waited less'),
            idleTile(waste)),
        el('div', 'columns', daily('Jobs ended', (day) => figure(day.jobs), asNumber),
            known(wait) && daily('Typical wait', medianWait, asSpoken)),
        el('p', 'onward', link('Who left it idle', 'waste', {cluster}),
            link('How waits and sizes are spread', 'histograms', {cluster}),
            link('The usage report, for any period', 'usage', {cluster})))];
}

/** @type {import('../views.js').Page['show']} */
export async function show({site}) {
    const status = await ask('status');
    keepCurrent();
    // Left to itself, the status is of one cluster and the other reports are of all.
    const cluster = items(status.other_clusters).length ? status.cluster : undefined;
    const month = later(lastMonth(cluster)), alerts = await ask('alerts', {cluster});
    const troubles = troublesOf(status, alerts), blind = blindSpots(status, alerts);
    return [el('div', 'view briefing',
        heading('Overview', present([!!status.cluster && `The cluster ${status.cluster}`,
            asDate(figure(status.time)),
            site.made_up === true && 'made up by "nomad demo"']).join(', '),
            Object.assign(button('Print', () => print()), {className: 'action'}),
            actionLink('Usage report', 'usage', {cluster})),
        verdict(status, troubles, blind.length > 0), presentTiles(status),
        el('div', 'columns', backlog(status), wrongs(troubles, blind)), month)];
}
