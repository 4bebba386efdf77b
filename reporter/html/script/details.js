// details.js - the sections below the timelines on what the job ran, and on its cores and memory.

import {
    at, figure, figureAt, items, known, lacksDetails, listTotals, rowsOf, samples, summary, words,
} from './data.js';
import {button, el, section, swatch, themed} from './dom.js';
import {valueText} from './keys.js';
import {hasOwnCores, THREAD_STATES} from './plots.js';
import {stepFailed, stepId} from './ruler.js';
import {facts, hasContent, table} from './table.js';
import {asDuration, asPercent, counted} from './units.js';
import {part, remarked} from './widgets.js';

/** @typedef {import('./table.js').Column} Column */
/** @typedef {import('./data.js').Fields} Fields */

/** @type {(title: string) => Column} */
export const barred = (title) => ({title, bar: true});

export const TRANSFERS = {read_bytes: 'Read', write_bytes: 'Written'};

/** @type {(subject: string) => string} */
export const sourceOf = (subject) =>
    words(at(`${subject}.method`)) && `Source: ${at(`${subject}.method`)}.`;

export function timeSection() {
    const states = THREAD_STATES.map(([key, label, color]) =>
        ({label, color, seconds: figureAt(`time_spent.${key}`)}));
    const total = states.reduce((sum, {seconds}) => sum + (seconds || 0), 0);
    if (!(total > 0)) return null;
    const slices = states.filter(({seconds}) => seconds > 0).map(({color, seconds}) => {
        const slice = swatch(color);
        slice.style.flexGrow = String(seconds / total * 1000);
        return slice;
    });
    const legend = states.map(({label, color, seconds}) => el('div', '',
        el('dt', '', swatch(color), label),
        known(seconds) ? el('dd', '', asPercent(seconds / total),
            el('span', 'note', ` ${asDuration(seconds)}`)) : el('dd', 'absent', 'not measured')));
    return section('Where the time went', el('div', 'split', ...slices),
        ...remarked(el('dl', 'facts', ...legend),
            'A node\'s time, shared out as its threads spent theirs; the mean of the nodes.',
            sourceOf('time_spent')));
}

/** @param {Fields} step */
function stepExit(step) {
    const text = figure(step.oom_kills) > 0 || step.state === 'OUT_OF_MEMORY' ? 'no memory'
        : figure(step.signal) > 0 ? `signal ${step.signal}` : valueText(step.exit_code, String);
    return el('span', stepFailed(step) ? 'pill bad' : '', text);
}

const hasSteps = () => at('job.scope') !== 'command';

export const stepSection = () => section('Steps', hasSteps() && table(summary.steps, {
    id: {title: 'Step', cell: stepId},
    name: {title: 'Program', cell: ({id}) => id === 'batch' && '(script)'},
    nodes: 'Nodes', tasks: 'Tasks', cores: 'CPUs', started: 'Start',
    wall_seconds: barred('Time'), running_seconds: 'Running for', cpu_seconds: 'CPU time',
    memory_peak_bytes: 'Memory', ...TRANSFERS,
    exit_code: {title: 'Exit', cell: stepExit},
}));

export const phaseSection = () => section('Phases', table(summary.phases, {
    name: 'Phase', started: 'Start', wall_seconds: barred('Time'), cpu_seconds: 'CPU time',
    memory_peak_bytes: 'Memory', ...TRANSFERS,
}));

export const programSection = () => section('Programs', table(summary.programs, {
    name: 'Program', processes: 'Processes', cpu_seconds: barred('CPU time'),
    memory_peak_bytes: 'Memory', ...TRANSFERS,
}));

/** How busy each of a node's cores was over the whole job.
 * @param {Fields} node */
function coreStrip(node) {
    const shares = items(node.core_busy).map(figure), measured = shares.filter(known);
    if (!measured.length) return null;
    const strip = Object.assign(el('canvas', 'strip'), {width: shares.length, height: 16});
    const pen = /** @type {CanvasRenderingContext2D} */ (strip.getContext('2d'));
    pen.fillStyle = themed('blue');
    shares.forEach((share, i) => pen.fillRect(i, strip.height, 1, -share * strip.height));
    strip.title = `From ${asPercent(Math.min(...measured))} to ${asPercent(Math.max(...measured))}`;
    return strip;
}

/** @param {(name: unknown) => void} [showNode] */
export function nodeSection(showNode) {
    const plotted = new Set(samples?.total ? samples.nodes.map(({name}) => name) : []);
    /** @param {Fields} node */
    function nameCell({name, status, silent}) {
        const trouble = silent === true ? 'fell silent'
            : status === 'idle' ? 'no step ran' : status !== 'measured' && 'not measured';
        return el('span', '',
            showNode && plotted.has(words(name))
                ? button(words(name), () => showNode(name), `Show the timelines of ${words(name)}`)
                : words(name),
            trouble && el('span', 'pill fair', trouble));
    }
    if (lacksDetails()) return null;
    return section('Nodes', ...remarked(table(summary.nodes, {
        name: {title: 'Node', cell: nameCell},
        cores: 'CPUs', cpu_seconds: 'CPU time', cpu_efficiency: barred('CPU use'),
        core_busy: {title: 'Each core', cell: coreStrip},
        memory_peak_bytes: 'Memory', memory_requested_bytes: 'Limit', ...TRANSFERS,
    }), !hasOwnCores() && rowsOf(summary.nodes).some((node) => hasContent(node.core_busy)) &&
        'Each core\'s load includes other work.'));
}

export function gpuSection() {
    /** @param {Fields} gpu */
    const nameCell = ({name, mig, scope}) => el('span', '', words(name),
        mig === true && el('span', 'pill', 'MIG'),
        scope === 'node' && el('span', 'pill fair', 'may include other jobs'));
    return section('GPUs', table(summary.gpus, {
        node: 'Node', index: 'GPU', name: {title: 'Model', cell: nameCell},
        utilization: barred('Use'), memory_peak_bytes: 'Memory', memory_total_bytes: 'Of',
        power_mean_watts: 'Mean power', energy_joules: 'Energy',
        temperature_peak_celsius: 'Hottest', throttled_share: 'Throttled', processes: 'Processes',
    }));
}

export function mpiSection() {
    const several = rowsOf(at('mpi.programs')).length > 1;
    const listed = listTotals.get(items(at('mpi.by_rank'))), ranks = figureAt('mpi.ranks');
    return section('MPI',
        facts('mpi', {
            share: 'Time in MPI', seconds: 'Summed over the ranks',
            ...(several ? {} : {imbalance: 'Imbalance', ranks: 'Ranks', library: 'Library'}),
        }),
        part('Programs', several && table(at('mpi.programs'), {
            name: 'Program', library: 'Library', ranks: 'Ranks', wall_seconds: 'Time',
            share: barred('In MPI'), imbalance: 'Imbalance',
        })),
        part('Calls', table(at('mpi.calls'), {
            name: 'Call', calls: 'Calls', seconds: 'Time', share: barred('Share of the run'),
            bytes: 'Data',
        })),
        part(several ? `Ranks of ${words(at('mpi.program'))}` : 'Ranks',
            ...remarked(table(at('mpi.by_rank'), {
                rank: 'Rank', node: 'Node', wall_seconds: 'Time', seconds: 'In MPI',
                share: barred('Share'), calls: 'Calls', bytes: 'Data', longest_call: 'Longest in',
            }), figure(listed) < ranks && `The summary lists ${listed} of the ${ranks} ranks.`)));
}

/** A row for each core, from the lists that each node has. */
function coreTable() {
    const nodes = rowsOf(summary.cores), kinds = ['busy', 'user', 'system', 'iowait', 'steal'];
    const rows = nodes.flatMap((node) => items(node.ids).map((id, i) => Object.fromEntries([
        ['node', node.node], ['id', id],
        ...kinds.map((kind) => [`${kind}_share`, items(node[kind])[i]]),
    ])));
    return remarked(table(rows, {
        node: 'Node', id: 'CPU', busy_share: barred('Busy'), user_share: 'User',
        system_share: 'System', iowait_share: 'Waiting for I/O', steal_share: 'Stolen',
    }), !hasOwnCores() && 'The job had no CPUs of its own, so these include other work.',
    nodes.length < figure(listTotals.get(items(summary.cores))) &&
        `This page holds the first ${counted(nodes.length, 'node')}; summary.json has all.`);
}

export const cpuSection = () => section('CPU',
    ...remarked(facts('cpu', {
        seconds: 'CPU time', imbalance: 'Imbalance of the cores', frequency_hz: 'Mean clock',
        temperature_peak_celsius: 'Hottest', threads_peak: 'Most threads',
        'context_switches.voluntary': 'Switches to wait',
        'context_switches.involuntary': 'Forced switches',
    }), sourceOf('cpu')),
    part('Each core', ...coreTable()),
    part('Where the tasks were bound', table(summary.bindings, {
        node: 'Node', step: 'Step', rank: 'Rank', program: 'Program', cpus: 'CPUs',
        numa_nodes: 'NUMA nodes',
    })));

export const memorySection = () => section('Memory',
    ...remarked(facts('memory', {
        peak_bytes: 'Needed at the peak', requested_bytes: 'Allocated',
        cache_peak_bytes: 'Page cache', swap_peak_bytes: 'Swap', major_faults: 'Major faults',
        oom_kills: 'Processes killed',
    }), sourceOf('memory')),
    part('First killed for lack of memory', facts('memory.oom', {
        victim: 'Program', pid: 'Process', node: 'Node', time: 'Into the job',
        victim_bytes: 'Last seen with', needed_bytes: 'The job needed there', limit_bytes: 'Limit',
    }), table(at('memory.oom.last_samples'), {time: 'Sample', needed_bytes: barred('Needed')})),
    part('NUMA', facts('numa', {remote_share: 'Memory far from its threads'}),
        ...remarked(table(at('numa.domains'), {
            node: 'Node', id: 'NUMA node', kind: 'Kind', cpus: 'CPUs', total_bytes: 'Size',
            job_bytes: 'The job\'s', used_bytes: 'In use', hits: 'Hits', misses: 'Misses',
        }), 'What is in use, the hits and the misses are of the whole node.')));
