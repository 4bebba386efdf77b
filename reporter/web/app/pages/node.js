// node.js - one node: its state, alerts, timelines, jobs and collectors.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, present} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {peakOf} from '../../../html/script/tracks.js';
import {asByteRate, asBytes, asDuration, asNumber, asPercent} from '../../../html/script/units.js';
import {absentTile, tile} from '../../../html/script/widgets.js';
import {ask} from '../api.js';
import {ago, alertList, staleness} from '../cluster_parts.js';
import {jobsWhere} from '../job_table.js';
import {lookOf, stateOf} from '../node_map.js';
import {asMoment, lineOf, storeTrouble, timelinesOf} from '../over_time.js';
import {empty, heading, later, link, panel, pill} from '../parts.js';
import {EARLIEST, period, periodChooser} from '../period.js';
import {keepCurrent} from '../refresh.js';

/** @typedef {import('../../../html/script/chart.js').Chart} Chart */
/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */
/** @typedef {import('../../../html/script/ruler.js').Stretch} Stretch */

/** @type {Record<string, [string, string]>} */
const OUTCOMES = {
    ok: ['working', 'good'], empty: ['nothing to store', ''], absent: ['no source', ''],
    failed: ['failing', 'bad'], overdue: ['overdue', 'bad'],
};

/** @type {(node: Fields) => HTMLElement} */
const about = (node) => el('span', 'standing',
    pill(stateOf(node), {down: 'bad', drained: 'fair'}[lookOf(node)]), present([
        !!node.reason && `${node.reason}${node.reason_time
            ? `, since ${asMoment(figure(node.reason_time))}` : ''}.`,
        !!node.state && `Slurm has it as ${node.state}${node.partitions
            ? ` in ${words(node.partitions).replaceAll(',', ', ')}` : ''}.`,
    ]).join(' '));

/** @type {(node: Fields, report: Fields) => HTMLElement} */
function tiles(node, report) {
    const sources = fields(report.sources);
    const cpus = figure(node.cpus), gpus = figure(node.gpus), load = figure(node.load);
    /** @type {(name: string, share: unknown, source: unknown) => HTMLElement} */
    const use = (name, share, source) => (known(figure(share))
        ? tile(name, asPercent(figure(share)), ago(fields(source).time, report), figure(share))
        : absentTile(name, fields(source).not_measured ?? 'its last sample lacks it'));
    /** @type {(name: string, held: number, whole: number) => Child} */
    const allocation = (name, held, whole) => whole > 0 && known(held) &&
        tile(`${name} allocated`, asNumber(held), `of ${asNumber(whole)}`, held / whole);
    return el('div', 'tiles',
        allocation('CPUs', figure(node.allocated_cpus), cpus),
        use('CPUs busy', node.cpu_busy_share, sources.cpu),
        known(load) &&
            tile('Load', asNumber(load), `${asPercent(load / cpus)} of its CPUs`, load / cpus),
        use('Memory used', node.memory_used_share, sources.memory),
        allocation('GPUs', figure(node.allocated_gpus), gpus),
        (gpus > 0 || known(figure(node.gpu_busy_share))) &&
            use('GPUs busy', node.gpu_busy_share, sources.gpus));
}

/** @type {(past: Fields, node: Fields) => Chart[]} */
function charts(past, node) {
    /** @type {(key: string, label: string, color: string, scale?: number) =>
     *     ReturnType<typeof lineOf>} */
    const line = (...rest) => lineOf(past, ...rest);
    /** @type {(key: string) => number} */
    const most = (key) => line(key, '', '').map(({track}) => peakOf(track))[0] ?? NaN;
    /** @type {(key: string, scale?: number) => ReturnType<typeof lineOf>} */
    const allocated = (key, scale) =>
        line(key, 'Allocated', 'orange', scale).map((solid) => ({...solid, dashed: true}));
    return [
        {title: 'CPUs', note: '', format: asPercent, whole: 1, lines: [
            ...line('cpu_busy_share', 'Busy', 'blue'),
            ...line('io_wait_share', 'Waiting for I/O', 'purple'),
            ...allocated('allocated_cpus', 1 / figure(node.cpus))]},
        {title: 'Load', note: '', format: asNumber,
            limit: {value: figure(node.cpus), label: 'CPUs'},
            lines: line('load', 'As Slurm saw it', 'teal')},
        {title: 'Memory', note: 'use at its highest in each step', format: asBytes,
            limit: {value: most('memory_total_bytes'), label: 'installed'}, lines: [
                ...line('memory_peak_bytes', 'Used', 'purple'),
                ...allocated('allocated_memory_bytes')]},
        {title: 'GPUs', note: 'mean of its cards', format: asPercent, whole: 1, lines: [
            ...line('gpu_busy_share', 'Busy', 'green'),
            ...allocated('allocated_gpus', 1 / figure(node.gpus))]},
        {title: 'Disks', note: 'the busiest', format: asPercent, whole: 1,
            lines: line('disk_busy_share', 'Busy', 'pink')},
        {title: 'NFS', note: 'all mounts', format: asByteRate, lines: [
            ...line('nfs_read_bytes_per_second', 'Read', 'blue'),
            ...line('nfs_write_bytes_per_second', 'Written', 'orange')]},
    ];
}

/** @type {(past: Fields) => Stretch[]} */
function outages(past) {
    /** @type {Stretch[]} */
    const stretches = [];
    for (const {track: {edges, values}} of lineOf(past, 'unavailable', '', '')) {
        values.forEach((share, i) => {
            if (!(share > 0)) return;
            if (!(values[i - 1] > 0))
                stretches.push({label: 'Out of service', from: edges[i], to: NaN, bad: true});
            stretches[stretches.length - 1].to = edges[i + 1];
        });
    }
    return stretches;
}

/** @type {(path: string, report: Fields) => Promise<Child[]>} */
async function timelines(path, report) {
    const {from = EARLIEST, to, words: when} = period('1d');
    const past = await ask(`${path}/timelines`, {from, to}), start = figure(past.from_time);
    const alerts = rowsOf(report.alerts).map(({title, first_time: first, cleared_time: last}) => ({
        label: words(title), from: figure(first) - start, to: figure(last ?? report.time) - start,
        bad: true,
    })).filter((alert) => alert.to > 0 && alert.from < figure(past.to_time) - start).reverse();
    const stretches = {Slurm: outages(past), Alerts: alerts};
    return timelinesOf(past, charts(past, fields(report.node)), stretches)
        ?? [empty(`Nothing was measured ${when}.`, storeTrouble(past) || 'Try a longer period.')];
}

/** @type {(report: Fields) => Child[]} */
function collectors(report) {
    const {heard_time: heard, clock_ahead_seconds: skew} = fields(report.sender);
    const ahead = figure(skew);
    return [table(report.collectors, {
        name: 'Collector',
        outcome: {title: 'State', cell: ({overdue, outcome}) =>
            pill(...OUTCOMES[overdue ? 'overdue' : words(outcome)] ?? [words(outcome)])},
        time: {title: 'Last run', cell: ({time}) => ago(time, report)},
        ok_time: {title: 'Last stored', cell: ({ok_time: time}) => ago(time, report)},
        interval_seconds: 'Every', reason: 'It says',
    }) ?? empty('No collector has run on it.', 'Start ', el('code', '', 'nomad collect -i 60'),
        ' there to see its CPUs, memory, disks and GPUs.'),
    !!heard && el('p', 'note', `The hub last heard from it ${ago(heard, report)}.`,
        Math.abs(ahead) >= 1 && ` Its clock was ${asDuration(Math.abs(ahead))} ` +
            `${ahead > 0 ? 'ahead of' : 'behind'} the hub's.`)];
}

/** @type {import('../views.js').Page['show']} */
export async function show({part: name}) {
    const path = `nodes/${encodeURIComponent(name)}`, report = await ask(path);
    const node = fields(report.node), sources = fields(report.sources);
    const {from, to, words: when} = period('1d');
    const isKnown = !!report.node || rowsOf(report.collectors).length > 0;
    const cluster = isKnown ? {cluster: report.cluster} : {};
    if (!to) keepCurrent();
    return [
        heading(name, !!report.node && about(node),
            periodChooser('1d', ['1h', '6h', '1d', '7d', '30d', '365d'])),
        staleness({Slurm: node.state ? fields(sources.slurm) : {}, CPUs: fields(sources.cpu),
            memory: fields(sources.memory), GPUs: fields(sources.gpus)}, report),
        isKnown ? tiles(node, report) : empty('Neither Slurm nor a collector has this node now.',
            'It may be retired, or misspelt. ', link('The map', 'cluster'), ' has all nodes.'),
        rowsOf(report.alerts).length > 0 && panel('Alerts', [], ...alertList(report, false)),
        panel('Timelines', [], later(timelines(path, report))),
        panel('Jobs', [link('Filter them', 'jobs', {...cluster, node: name, from, to})],
            jobsWhere({...cluster, node: name, from, to, limit: 10},
                empty(`No job ran on it ${when}.`, 'Try a longer period.'))),
        isKnown && panel('Collectors',
            [rowsOf(report.collectors).some((row) => row.name === 'filesystems') &&
                link('Its file systems', 'storage', {...cluster, node: name})],
            ...collectors(report)),
    ];
}
