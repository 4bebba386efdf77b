// surroundings.js - the sections on file systems, network and energy, and on what was not measured.

import {at, fields, figure, figureAt, rowsOf, summary, whyAbsent, words} from './data.js';
import {barred, sourceOf, TRANSFERS} from './details.js';
import {el, present, section} from './dom.js';
import {pathInWords} from './keys.js';
import {facts, table} from './table.js';
import {
    asBitRate, asByteRate, asDuration, asMilliseconds, asPercent, capitalized,
} from './units.js';
import {part, remarked} from './widgets.js';

/** @typedef {import('./table.js').Column} Column */

const WHOLE_NODE = 'These figures are of the whole node, and include any other job on it.';

/** @type {(subject: string) => string} */
const scopeRemark = (subject) => (at(`${subject}.scope`) === 'job' ? '' : WHOLE_NODE);

/** The file systems, and then what could be placed on none. */
function mountRows() {
    const mounts = rowsOf(at('io.filesystems')), rest = fields(at('io.unplaced'));
    const any = figure(rest.read_bytes) > 0 || figure(rest.write_bytes) > 0;
    return any ? [...mounts, {...rest, mount: '(not placed)'}] : mounts;
}

function storageTables() {
    const counts = {...TRANSFERS, reads: 'Reads', writes: 'Writes'};
    const tables = present([
        table(at('storage.nfs'), {
            mount: 'NFS mount', export: 'Export', ...TRANSFERS, operations: 'Requests',
            mean_round_trip_seconds: {title: 'Round trip', format: asMilliseconds},
            retransmits: 'Sent again',
        }),
        table(at('storage.lustre'),
            {filesystem: 'Lustre', ...counts, opens: 'Opens', getattrs: 'Stats'}),
        table(at('storage.lnet'), {
            received_bytes: 'LNet received', sent_bytes: 'Sent', dropped_messages: 'Dropped',
            errors: 'Errors',
        }),
        table(at('storage.dvs'),
            {mount: 'DVS mount', ...counts, opens: 'Opens', requests: 'Requests'}),
        table(at('storage.devices'), {
            device: 'Disk', ...counts, busy_share: barred('Busy, at most'), busiest_node: 'On',
        }),
    ]);
    return [...tables.slice(0, -1), ...remarked(tables[tables.length - 1], scopeRemark('storage'))];
}

export const fileSection = () => section('File systems',
    facts('io', {
        ...TRANSFERS, storage_read_bytes: 'Fetched from storage',
        storage_write_bytes: 'Bound for storage',
    }),
    part('Stalls', table(summary.stalls, {
        program: 'Program', pid: 'Process', node: 'Node', mount: 'Mount', path: 'File', call: 'In',
        since: 'Start', seconds: 'Time', ended: 'Ended',
    })),
    part('Each file system', table(mountRows(), {
        mount: 'Mount', type: 'Type', kind: 'Kind', read_bytes: barred('Read'),
        write_bytes: barred('Written'), small_writes: 'Small writes', method: 'Placed by',
    })),
    part('Busiest files', table(at('io.files'),
        {path: 'File', ...TRANSFERS, small_writes: 'Small writes', method: 'Placed by'})),
    part('The nodes\' own counters', ...storageTables()));

export function networkSection() {
    const totals = {received_bytes: 'Received', sent_bytes: 'Sent'};
    return section('Network',
        ...remarked(facts('network', totals), scopeRemark('network')),
        part('Links', table(at('network.interfaces'), {
            name: 'Link', kind: 'Kind',
            rate_bytes_per_second: {title: 'Rate', format: (bytes) => asBitRate(bytes * 8)},
            ...totals, use: {title: 'Use, at most', format: asPercent, bar: true},
            busiest_node: 'On', errors: 'Errors', drops: 'Drops', link_downs: 'Went down',
        })),
        part('Each node', figureAt('network.nodes') > 1 && table(summary.nodes, {
            name: 'Node', network_received_bytes: barred('Received'),
            network_sent_bytes: barred('Sent'),
        })),
        part('Switches',
            facts('topology', {leaf_switches: 'Leaf switches', common_switch: 'Joined at'}),
            table(at('topology.switches'),
                {name: 'Switch', level: 'Level', nodes: 'Nodes'})));
}

export function energySection() {
    const shared = at('energy.scope') !== 'job';
    return section('Energy',
        ...remarked(facts('energy', {
            joules: 'Energy', mean_watts: 'Mean power', peak_watts: 'The nodes\' peaks',
            co2_grams: 'CO₂',
            ...(shared ? {job_kwh: 'The job\'s share', job_co2_grams: 'Its CO₂'} : {}),
            coverage: 'Time metered',
        }), scopeRemark('energy'), sourceOf('energy')),
        part('Each node', rowsOf(at('energy.nodes')).length > 1 && table(at('energy.nodes'), {
            node: 'Node', joules: barred('Energy'), peak_watts: 'Peak power',
            temperature_peak_celsius: 'Hottest', method: 'Meter',
        })));
}

export function wholeNodeSection() {
    const span = figureAt('whole_nodes.to') - figureAt('whole_nodes.from');
    /** @type {(title: string) => Column} */
    const rate = (title) => ({title, format: asByteRate});
    return section('Whole nodes', ...remarked(table(at('whole_nodes.nodes'), {
        name: 'Node', cpus: 'CPUs', cpu_busy_share: barred('Busy'), io_wait_share: 'I/O wait',
        memory_peak_bytes: 'Memory, at most', memory_total_bytes: 'Of', gpu_busy_share: 'GPUs busy',
        disk_busy_share: 'Busiest disk', nfs_read_bytes_per_second: rate('NFS read'),
        nfs_write_bytes_per_second: rate('NFS written'),
    }), 'These are not the job\'s own figures, but those of all that ran on its nodes.',
    `They are from the collector's ${words(at('whole_nodes.method'))}, which span ` +
        `${asDuration(span)}.`));
}

/** Each reason once, with the figures that it cost; or with its source, if it cost none. */
export function absenceSection() {
    /** @type {Map<string, string[]>} */
    const byReason = new Map();
    /** @type {(name: string, reason: string) => unknown} */
    const add = (name, reason) =>
        reason && byReason.set(reason, [...(byReason.get(reason) ?? []), name]);
    for (const path of Object.keys(fields(summary.not_measured)))
        add(pathInWords(path), whyAbsent(path));
    const explained = new Set(byReason.keys());
    for (const [name, source] of Object.entries(fields(summary.sources))) {
        const {nodes, reason} = fields(source);
        if (figure(nodes) > 0) add(`${pathInWords(name)}, on some nodes`, words(reason));
        else if (!explained.has(words(reason))) add(pathInWords(name), words(reason));
    }
    return section('Not measured', byReason.size > 0 && el('dl', 'reasons',
        ...[...byReason].map(([reason, names]) =>
            el('div', '', el('dt', '', names.join('; ')), el('dd', '', capitalized(reason))))));
}
