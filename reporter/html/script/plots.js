// plots.js - which charts and heat maps the series make.

import {at, coresAt, figure, figureAt, known, rowsOf, samples, summary, words} from './data.js';
import {present} from './dom.js';
import {coarseTrack, peakOf, seriesLike, shareOf, trackOf} from './tracks.js';
import {asByteRate, asBytes, asCelsius, asNumber, asPercent, asWatts, counted} from './units.js';

/** @typedef {import('./chart.js').Chart} Chart */
/** @typedef {import('./units.js').Format} Format */
/** @typedef {import('./heatmap.js').HeatMap} HeatMap */
/** @typedef {import('./heatmap.js').HeatRow} HeatRow */
/** @typedef {import('./data.js').Host} Host */
/** @typedef {import('./chart.js').Line} Line */
/** @typedef {import('./heatmap.js').Measure} Measure */
/** @typedef {import('./data.js').Track} Track */

const COLORS = ['blue', 'orange', 'green', 'pink', 'purple', 'teal', 'yellow', 'red'];
const MAX_CORE_ROWS = 192;

/** What a thread can be doing: its key, name and colour. */
export const THREAD_STATES = [
    ['running_seconds', 'Running', 'green'],
    ['core_wait_seconds', 'Waiting for a core', 'orange'],
    ['io_wait_seconds', 'Waiting for I/O', 'purple'],
    ['reclaim_seconds', 'Reclaiming memory', 'red'],
    ['asleep_seconds', 'Asleep', 'pale'],
];

/** @type {{name: string, column: string, format: Format, top?: number}[]} */
const GPU_MEASURES = [
    {name: 'Use', column: 'busy_seconds', format: asPercent, top: 1},
    {name: 'Memory', column: 'memory_bytes', format: asBytes},
    {name: 'Power', column: 'energy_joules', format: asWatts},
    {name: 'Temperature', column: 'temperature_celsius', format: asCelsius},
];

/** @type {(label: string, color: string, track: ?Track) => Line[]} */
const lineIf = (label, color, track) => (track ? [{label, color, track}] : []);

/** @type {(line: Line) => boolean} */
const isLively = (line) => peakOf(line.track) > 0;

/** @type {(subject: string) => string} */
export const scopeNote = (subject) =>
    (at(`${subject}.scope`) === 'job' ? '' : 'whole node, other jobs included');

export const hasOwnCores = () => rowsOf(summary.cores).every(({scope}) => scope === 'job');

/** Each of columns is a key, a label and a colour.
 * @type {(host: Host, series: string, columns: string[][]) => Line[]} */
const linesOf = (host, series, columns) =>
    columns.flatMap(([key, label, color]) => lineIf(label, color, trackOf(host, series, key)));

/** @type {(lines: Line[], cores: ?number) => Chart} */
const cpuChart = (lines, cores) => ({
    title: 'CPU', note: 'busy cores', format: asNumber, lines,
    limit: at('job.scope') === 'command' ? undefined : {value: figure(cores), label: 'allocated'},
});

/** @type {(lines: Line[], bytes: ?number) => Chart} */
const memoryChart = (lines, bytes) => ({
    title: 'Memory', note: '', format: asBytes, lines,
    limit: {value: figure(bytes), label: 'allocated'},
});

/** @type {(host: Host, series: string) => string} */
function gpuName(host, series) {
    const place = Number(series.slice('gpu_'.length));
    const card = rowsOf(summary.gpus).filter((gpu) => gpu.node === host.name)[place];
    return `GPU ${known(figure(card?.index)) ? card.index : place}`;
}

/** A line for each of a node's cards, or one for all the job's.
 * @type {(host: Host) => Chart[]} */
function gpuCharts(host) {
    const summed = host === samples?.total;
    const shared = rowsOf(summary.gpus).some(({scope}) => scope === 'node');
    return GPU_MEASURES.map(({name, column, format, top}) => ({
        title: `GPU ${name.toLowerCase()}`,
        note: present([summed && !!top && 'busy GPUs', shared && 'may include other jobs'])
            .join(', '),
        format: summed && top ? asNumber : format,
        limit: summed && top
            ? {value: figure(summary.gpus_held), label: 'allocated'} : undefined,
        lines: summed
            ? linesOf(host, 'gpu', [[column, format === asCelsius ? 'Hottest' : 'All', 'green']])
            : seriesLike(host, 'gpu_').flatMap((series, i) => linesOf(host, series,
                [[column, gpuName(host, series), COLORS[i % COLORS.length]]])),
    }));
}

/** @type {(host: Host) => Chart[]} */
function trafficCharts(host) {
    const transfers = [['read_bytes', 'Read', 'blue'], ['write_bytes', 'Written', 'orange']];
    /** @type {(title: string, note: string, series: string, columns: string[][]) => Chart} */
    const rates = (title, note, series, columns) =>
        ({title, note, format: asByteRate, lines: linesOf(host, series, columns).filter(isLively)});
    return [
        rates('I/O', 'files and pipes', 'io', transfers),
        ...seriesLike(host, 'mount ').map((series) =>
            rates(series.slice('mount '.length), 'file system', series, transfers)),
        rates('Network', scopeNote('network'), 'network', [
            ['fabric_received_bytes', 'Fabric in', 'teal'],
            ['fabric_sent_bytes', 'Fabric out', 'pink'],
            ['ethernet_received_bytes', 'Ethernet in', 'blue'],
            ['ethernet_sent_bytes', 'Ethernet out', 'orange'],
        ]),
    ];
}

/** @type {(host: Host) => Chart[]} */
const powerCharts = (host) => [
    {title: 'Power', note: scopeNote('energy'), format: asWatts,
        lines: linesOf(host, 'power', [['energy_joules', 'Drawn', 'yellow']])},
    {title: 'Temperature', note: scopeNote('energy'), format: asCelsius,
        lines: linesOf(host, 'power', [['temperature_celsius', 'Hottest', 'red']])},
];

/** The nodes that left no samples, so that the map shows them as gaps.
 * @type {() => Host[]} */
const silentHosts = () => rowsOf(summary.nodes).filter(({status}) => status !== 'measured')
    .map(({name}) => ({name: words(name), cpus: null, memory_limit_bytes: null, series: {}}))
    .filter(({name}) => !samples?.nodes.some((host) => host.name === name));

/** @type {(hosts: Host[]) => HeatMap[]} */
function nodeMap(hosts) {
    /** @type {(name: string, format: Format, series: string, column: string) => Measure[]} */
    const measure = (name, format, series, column) =>
        (hosts.some((host) => trackOf(host, series, column)) ? [{
            name, format,
            rows: () => hosts.map((host) =>
                ({label: host.name, host, track: trackOf(host, series, column)})),
        }] : []);
    const busy = measure('CPU', asPercent, 'cpu', 'cpu_seconds').map((cores) => ({
        ...cores, top: 1,
        rows: () => cores.rows().map((row) =>
            ({...row, track: row.track && shareOf(row.track, figure(row.host.cpus))})),
    }));
    const measures = [
        ...busy,
        ...measure('Memory', asBytes, 'memory', 'needed_bytes'),
        ...measure('Read', asByteRate, 'io', 'read_bytes'),
        ...measure('Written', asByteRate, 'io', 'write_bytes'),
        ...measure('Threads waiting for I/O', asNumber, 'time_spent', 'io_wait_seconds'),
        ...measure('Fabric out', asByteRate, 'network', 'fabric_sent_bytes'),
        ...measure('Power', asWatts, 'power', 'energy_joules'),
    ];
    return hosts.length > 1 && measures.length ? [{title: 'Each node', note: '', measures}] : [];
}

/** Of as many nodes as there is room for.
 * @type {(hosts: Host[]) => HeatMap[]} */
function coreMap(hosts) {
    /** @type {HeatRow[]} */
    const rows = [];
    let shown = 0;
    for (const host of hosts) {
        const cores = seriesLike(host, 'cores_').flatMap((series) =>
            Object.keys(host.series[series].columns).map((column) => ({series, column})));
        if (rows.length && rows.length + cores.length > MAX_CORE_ROWS) break;
        rows.push(...cores.map(({series, column}) => ({
            label: hosts.length > 1 ? `${host.name} ${column}` : column,
            host, track: trackOf(host, series, column),
        })));
        shown++;
    }
    const extent = shown < hosts.length ? ` on ${shown} of ${counted(hosts.length, 'node')}` : '';
    const measures = [{name: 'Busy', format: asPercent, top: 1, rows: () => rows}];
    const note = `busy time${extent}${hasOwnCores() ? '' : ', other jobs included'}`;
    return rows.length ? [{title: 'Each core', note, measures}] : [];
}

/** @type {(hosts: Host[]) => HeatMap[]} */
function gpuMap(hosts) {
    const cards = hosts.flatMap((host) => seriesLike(host, 'gpu_').map((series) => ({
        host, series, label: `${hosts.length > 1 ? `${host.name} ` : ''}${gpuName(host, series)}`,
    })));
    const measures = GPU_MEASURES
        .filter(({column}) => cards.some(({host, series}) => trackOf(host, series, column)))
        .map(({column, ...measure}) => ({
            ...measure,
            rows: () => cards.map(({host, series, label}) =>
                ({label, host, track: trackOf(host, series, column)})),
        }));
    return cards.length > 1 && measures.length ? [{title: 'Each GPU', note: '', measures}] : [];
}

/** @type {(host: Host, hosts: Host[]) => (Chart | HeatMap)[]} */
const sampledPlots = (host, hosts) => [
    cpuChart(linesOf(host, 'cpu', [['cpu_seconds', 'Busy', 'blue']]), host.cpus),
    ...(host === samples?.total ? nodeMap([...hosts, ...silentHosts()]) : []),
    ...coreMap(hosts),
    {title: 'Threads', note: 'by what they were doing', format: asNumber, stacked: true,
        lines: linesOf(host, 'time_spent', THREAD_STATES).filter(isLively)},
    memoryChart(linesOf(host, 'memory',
        [['needed_bytes', 'Needed', 'purple'], ['cache_bytes', 'Page cache', 'teal']]),
        host.memory_limit_bytes),
    ...gpuMap(hosts),
    ...gpuCharts(host),
    ...trafficCharts(host),
    ...powerCharts(host),
];

const coarsePlots = () => [
    cpuChart(lineIf('Busy', 'blue', coarseTrack('busy_cores')), coresAt('cpu.covered_cores')),
    memoryChart(lineIf('Needed', 'purple', coarseTrack('memory_bytes')),
        figureAt('memory.covered_bytes')),
];

/** @type {() => Chart[]} */
function wholeNodeCharts() {
    const note = 'mean of whole nodes, other jobs included';
    /** @type {(label: string, color: string, key: string) => Line[]} */
    const line = (label, color, key) =>
        lineIf(label, color, coarseTrack(key, 'whole_nodes.timelines'));
    return [
        {title: 'Nodes\' CPUs', note, format: asPercent, lines: [
            ...line('Busy', 'blue', 'cpu_busy_share'),
            ...line('Waiting for I/O', 'purple', 'io_wait_share'),
        ]},
        {title: 'Nodes\' memory', note: 'the fullest whole node, other jobs included',
            format: asBytes, lines: line('In use', 'purple', 'memory_bytes')},
        {title: 'Nodes\' GPUs', note, format: asPercent,
            lines: line('Busy', 'green', 'gpu_busy_share')},
    ];
}

/** The plots of one node, or with none of the whole job.
 * @type {(node?: Host) => (Chart | HeatMap)[]} */
export function plotsOf(node) {
    const host = node ?? samples?.total ?? samples?.nodes[0];
    const all = samples && host ? sampledPlots(host, node ? [node] : samples.nodes) : coarsePlots();
    return [...all, ...(node ? [] : wholeNodeCharts())]
        .filter((plot) => !('lines' in plot) || plot.lines.length);
}
