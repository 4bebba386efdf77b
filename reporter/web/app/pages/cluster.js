// cluster.js - the cluster now: how full it is and what waits; for admins, its alerts and nodes.

import {fields, figure, items, known, rowsOf, words} from '../../../html/script/data.js';
import {el, meter, present} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {asBytes, asDuration, asNumber, asPercent, counted} from '../../../html/script/units.js';
import {absentTile, tile} from '../../../html/script/widgets.js';
import {ask, query} from '../api.js';
import {alertList, staleness} from '../cluster_parts.js';
import {everyonesJobs} from '../everyone.js';
import {nodeMap} from '../node_map.js';
import {lineOf, storeTrouble, timelinesOf} from '../over_time.js';
import {actionLink, changeLink, empty, heading, inPlace, later, link, panel} from '../parts.js';
import {EARLIEST, period, periodChooser} from '../period.js';
import {keepCurrent} from '../refresh.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const NODES_A_PAGE = 10000;

/** Slurm's reasons for a wait. The first that matches holds.
 * @type {[RegExp, string][]} */
const REASONS = [
    [/^Priority$/, 'jobs of higher priority are ahead'],
    [/^Resources$/, 'next in line, until enough is free'],
    [/^DependencyNever/, 'a job that they need has failed'],
    [/^Dependency$/, 'other jobs must end first'],
    [/^JobHeld/, 'held until they are released'],
    [/^BeginTime$/, 'they asked to start later'],
    [/^JobArrayTaskLimit$/, 'their array runs as many tasks as it allows'],
    [/^ReqNodeNotAvail$/, 'nodes that they need are out or reserved'],
    [/^Reservation$/, 'their reservation is not available'],
    [/^Licenses$/, 'no licence is free'],
    [/^QOS(Max|Grp)/, 'a limit of their QOS'],
    [/^Assoc(Max|Grp)/, 'a limit of their user or account'],
    [/^Partition(Time|Node)Limit$/, 'they ask for more than the partition allows'],
];

/** @type {(part: unknown, whole: unknown) => number} */
const shareOf = (part, whole) => figure(part) / figure(whole);

/** @type {(status: Fields) => string} */
function headline(status) {
    const nodes = fields(status.nodes), queue = fields(status.queue);
    const full = shareOf(nodes.allocated_cpus, nodes.cpus), waiting = figure(queue.pending_jobs);
    const out = figure(nodes.unavailable);
    return present([
        known(full) && `${asPercent(full)} of the CPUs are allocated.`,
        known(waiting) && (waiting > 0
            ? `${counted(waiting, 'job')} ${waiting === 1 ? 'waits' : 'wait'}.` : 'No job waits.'),
        out > 0 && `${counted(out, 'node')} ${out === 1 ? 'is' : 'are'} out of service.`,
    ]).join(' ');
}

/** What Slurm has allocated, with what is used of all beneath it; or that use alone.
 * @type {(name: string, allocated: number, whole: string, used: number, verb: string,
 *     reason: unknown) => HTMLElement} */
function resourceTile(name, allocated, whole, used, verb, reason) {
    if (known(allocated))
        return tile(`${name} allocated`, asPercent(allocated),
            `of ${whole}; ${known(used) ? `${asPercent(used)} ${verb}` : 'use not measured'}`,
            allocated);
    return known(used) ? tile(`${name} ${verb}`, asPercent(used), 'on the sampled hosts', used)
        : absentTile(name, reason);
}

/** @type {(status: Fields) => HTMLElement} */
function tiles(status) {
    const [nodes, cpu, memory, gpus, queue] =
        ['nodes', 'cpu', 'memory', 'gpus', 'queue'].map((key) => fields(status[key]));
    const count = figure(nodes.count), working = count - figure(nodes.unavailable);
    const backlog = shareOf(queue.pending_cpu_seconds, nodes.usable_cpus);
    const wait = figure(queue.longest_wait_seconds);
    return el('div', 'tiles',
        known(count) ? tile('Nodes in service', asNumber(working),
            `of ${asNumber(count)}; ${asNumber(figure(nodes.idle))} idle`, working / count)
            : absentTile('Nodes', nodes.not_measured),
        resourceTile('CPUs', shareOf(nodes.allocated_cpus, nodes.cpus),
            asNumber(figure(nodes.cpus)), figure(cpu.busy), 'busy', cpu.not_measured),
        resourceTile('Memory', shareOf(nodes.allocated_memory_bytes, nodes.memory_bytes),
            asBytes(figure(nodes.memory_bytes)), shareOf(memory.used_bytes, memory.total_bytes),
            'used', memory.not_measured),
        (figure(nodes.gpus) > 0 || figure(gpus.count) > 0) &&
            resourceTile('GPUs', shareOf(nodes.allocated_gpus, nodes.gpus),
                asNumber(figure(nodes.gpus)), figure(gpus.utilization), 'busy', gpus.not_measured),
        queue.not_measured ? absentTile('Jobs waiting', queue.not_measured)
            : tile('Jobs waiting', asNumber(figure(queue.pending_jobs)),
                `${asNumber(figure(queue.running_jobs))} running` +
                (wait > 0 ? `; longest wait ${asDuration(wait)}` : '')),
        backlog > 0 && tile('Backlog', asDuration(backlog), 'of all CPUs, by time limits'));
}

/** @type {(queue: Fields) => Child[]} */
function reasons(queue) {
    if (!figure(queue.pending_jobs)) return [empty('No job waits.')];
    return [el('ul', 'shares', ...rowsOf(queue.reasons).map(({name, pending_jobs: jobs}) =>
        el('li', '', el('p', '', el('b', '', words(name)), el('span', 'note',
            REASONS.find(([pattern]) => pattern.test(words(name)))?.[1]),
        el('b', '', asNumber(figure(jobs)))), meter(shareOf(jobs, queue.pending_jobs)))))];
}

/** @type {(queue: Fields) => HTMLElement} */
const queueNow = (queue) => el('div', 'columns',
    panel('Partitions', [], table(queue.partitions, {
        name: {title: 'Name', cell: ({name}) => {
            const anchor = changeLink(words(name), {partition: name});
            anchor.hash = 'backlog';
            return anchor;
        }},
        running_jobs: 'Running', pending_jobs: 'Waiting', longest_wait_seconds: 'Longest wait',
        pending_cpus: 'CPUs asked',
    })),
    panel('Why jobs wait', [], ...reasons(queue)));

/** @type {(status: Fields) => Promise<Child[]>} */
async function backlog(status) {
    const {from = EARLIEST, to, words: when} = period('1d'), {partition} = query;
    const past = await ask('backlog', {cluster: status.cluster, from, to, partition});
    const cpus = partition ? NaN : figure(fields(status.nodes).cpus);
    return timelinesOf(past, [
        {title: 'Jobs', note: '', format: asNumber, lines: [
            ...lineOf(past, 'running_jobs', 'Running', 'blue'),
            ...lineOf(past, 'pending_jobs', 'Waiting', 'orange')]},
        {title: 'CPUs', note: '', format: asNumber,
            limit: {value: cpus, label: 'in the cluster now'},
            lines: [...lineOf(past, 'running_cpus', 'Held', 'blue'),
                ...lineOf(past, 'pending_cpus', 'Asked for', 'orange')]},
        {title: 'Longest wait', note: 'hours', format: asNumber,
            lines: lineOf(past, 'longest_wait_seconds', 'Waited', 'purple', 1 / 3600)},
    ]) ?? [empty(`The queue was not read ${when}.`, storeTrouble(past) || 'Try a longer period.')];
}

/** @type {(status: Fields) => HTMLElement} */
const backlogPanel = (status) => inPlace(['from', 'to'], () => panel('Backlog', [
    !!query.partition && el('span', 'note', `Of ${query.partition} alone. `,
        changeLink('Show all', {partition: null})),
    periodChooser('1d', ['6h', '1d', '7d', '30d', '365d']),
], later(backlog(status))));

async function allNodes() {
    /** @type {Fields[]} */
    let nodes = [];
    for (let more = true; more;) {
        const page = await ask('nodes', {limit: NODES_A_PAGE, offset: nodes.length});
        nodes = nodes.concat(rowsOf(page.nodes));
        more = page.more === true;
    }
    return [nodes.length ? nodeMap(nodes) : panel('Nodes', [], empty('No node has been sampled.',
        'Start ', el('code', '', 'nomad collect -i 60'), ' on a host that can ask Slurm.'))];
}

/** @type {(status: Fields) => Promise<Child[]>} */
async function alerts({cluster}) {
    const list = await ask('alerts', {cluster});
    const blind = items(list.not_measured).join(', ');
    return [...alertList(list, true),
        ...rowsOf(list.channels).map(({name, failure}) => !!failure &&
            el('p', 'caveats', `Alerts cannot be sent by ${name}: ${failure}.`)),
        blind && el('p', 'note', `Not measured, for lack of recent data: ${blind}.`)];
}

/** @type {(status: Fields) => HTMLElement} */
function collectorsLink(status) {
    const problems = rowsOf(fields(status.collectors).problems).length;
    return actionLink(`Collectors${problems ? `: ${counted(problems, 'problem')}` : ''}`,
        'collectors');
}

/** @type {import('../views.js').Page['show']} */
export async function show({me}) {
    const map = me.admin === true && later(allNodes());
    const status = await ask('status'), queue = fields(status.queue);
    keepCurrent();
    const others = items(status.other_clusters).map(words);
    const history = !queue.not_measured && backlogPanel(status);
    if (history && location.hash === '#backlog')
        requestAnimationFrame(() => history.scrollIntoView());
    return [
        heading(status.cluster ? `Cluster ${status.cluster}` : 'This site', headline(status),
            others.length > 0 && el('span', 'hosts note', 'Other clusters:',
                ...others.map((name) => link(name, 'cluster', {cluster: name}))),
            map && collectorsLink(status)),
        staleness({Slurm: fields(status.nodes), queue, CPUs: fields(status.cpu),
            memory: fields(status.memory), GPUs: fields(status.gpus)}, status,
        map ? link('See the collectors.', 'collectors')
            : 'If it lasts, tell the cluster\'s admins.'),
        tiles(status),
        map && panel('Alerts', [], later(alerts(status))),
        map, history && queueNow(queue), history, everyonesJobs(status),
    ];
}
