// overview.js - the top of the page: how the job ended, the verdict, and the main figures.

import {
    at, coresAt, fields, figure, figureAt, items, known, rowsOf, summary, whyAbsent, words,
} from './data.js';
import {el, present} from './dom.js';
import {scopeNote} from './plots.js';
import {
    asBytes, asDate, asDuration, asEnergy, asNumber, asPercent, capitalized, counted, NO_FIGURE,
} from './units.js';
import {absentTile, caveatList, copyable, tile, toneOf} from './widgets.js';

/** @typedef {import('./units.js').Format} Format */

const OUTCOMES = new Map(Object.entries({
    COMPLETED: 'Completed',
    TIMEOUT: 'Hit its time limit',
    OUT_OF_MEMORY: 'Ran out of memory',
    CANCELLED: 'Cancelled',
    REQUEUED: 'Requeued',
    PREEMPTED: 'Preempted',
    NODE_FAIL: 'Lost a node',
    DEADLINE: 'Hit its deadline',
    PENDING: 'Waiting',
    SUSPENDED: 'Suspended',
    UNKNOWN: 'No recorded end',
}));

const isRunning = () => at('progress.status') === 'running';

/** A running job has gone on since its figures were written. */
const elapsed = () =>
    (isRunning() && figureAt('progress.elapsed_seconds')) || figure(summary.wall_seconds);

function outcome() {
    const progress = words(at('progress.status'));
    if (progress && progress !== 'ended') {
        // Without Slurm's word, that it runs is known only up to its last record.
        const seen = isRunning() && !at('progress.confirmed') && figureAt('progress.updated');
        const text = `${capitalized(progress.replace(/[-_]/g, ' '))}, as of ` +
            asDate(seen || figureAt('progress.checked'));
        return el('span', progress === 'silent' ? 'pill fair' : 'pill', text);
    }
    const state = words(at('job.state')) || 'UNKNOWN';
    const signal = figureAt('job.signal'), code = figureAt('job.exit_code');
    const failure = signal > 0 ? `Killed by signal ${signal}`
        : code > 0 ? `Failed with exit code ${code}` : 'Failed';
    const tone = state === 'COMPLETED' ? 'good' : /UNKNOWN|PENDING|SUSPENDED/.test(state) ? ''
        : 'bad';
    return el('span', `pill ${tone}`, state === 'FAILED' ? failure : OUTCOMES.get(state) ?? state);
}

export function masthead() {
    const job = fields(summary.job), inSlurm = job.scope !== 'command';
    const wall = elapsed(), nodes = figureAt('coverage.nodes');
    const kind = job.scope === 'steps' ? 'Steps of job' : inSlurm ? 'Job' : 'Command';
    const title = `${kind} ${words(job.id)}`;
    const about = present([
        known(wall) && asDuration(wall) + (isRunning() ? ' so far' : '') +
            (inSlurm && nodes ? ` on ${counted(nodes, 'node')}` : ''),
        known(figure(job.started)) && `started ${asDate(figure(job.started))}`,
        known(figureAt('accounting.wait_seconds')) &&
            `waited ${asDuration(figureAt('accounting.wait_seconds'))}`,
        words(at('accounting.node_list')) && `nodes ${at('accounting.node_list')}`,
        ...['user', 'account', 'partition', 'cluster', 'tag'].map((key) =>
            words(job[key]) && `${key} ${job[key]}`),
    ]);
    return el('header', '',
        el('p', 'eyebrow', el('b', '', 'NØMAD'), title),
        el('div', 'title', el('h1', '', words(job.name) || title), outcome()),
        el('p', 'about', ...about.map((text) => el('span', '', text))));
}

function health() {
    const score = figureAt('health.score');
    const dial = el('div', `dial ${toneOf(score)}`,
        el('b', '', known(score) ? String(Math.round(score * 100)) : NO_FIGURE),
        known(score) ? 'of 100' : 'no score');
    dial.style.setProperty('--share', `${(score || 0) * 100}%`);
    const reasons = rowsOf(at('health.reasons')).map(({points, text}) => el('li', '',
        figure(points) < 0 && el('b', '', `−${-figure(points)}`),
        el('span', '', capitalized(words(text)))));
    return el('div', 'health', dial,
        el('div', '', el('h2', '', 'Health'), el('ul', '', ...reasons)));
}

export function verdict() {
    const advice = rowsOf(summary.advice).map(({text}) => el('li', '', words(text)));
    const line = words(summary.sbatch), sized = line && !line.startsWith('#SBATCH --time=');
    const hasSrunLines = /batch|salloc/.test(words(at('job.scope'))) &&
        rowsOf(summary.steps).some(({id}) => id !== 'batch');
    const element = el('section', 'card verdict', health(),
        advice.length > 0 && el('div', 'advice', el('h2', '', 'Advice'), el('ol', '', ...advice),
            line && copyable(line),
            sized && hasSrunLines && el('p', 'note',
                'Where its srun lines name sizes of their own, change those too.')));
    element.id = 'verdict';
    return element;
}

/** @type {(name: string, path: string, make: (value: number) => HTMLElement) => HTMLElement} */
const tileOrReason = (name, path, make) => (known(figureAt(path)) ? make(figureAt(path))
    : absentTile(name, whyAbsent(path)));

/** @param {number} seconds */
function cpuTile(seconds) {
    const share = figureAt('cpu.judged_efficiency');
    if (at('job.scope') === 'command' || !known(share)) {
        const busy = seconds / figure(summary.wall_seconds);
        return tile('CPU', asDuration(seconds),
            known(busy) ? `${counted(busy, 'core')} on average` : '');
    }
    const cores = coresAt('cpu.judged_cores'), held = coresAt('cpu.covered_cores');
    const rest =
        held > cores + 0.05 ? `${asNumber(held)} CPUs held` : `${asDuration(seconds)} used`;
    return tile('CPU', asPercent(share), `of ${counted(cores, 'core')}; ${rest}`, share);
}

/** @type {(name: string, format: Format, value: number, limit: number, share: number,
 *     otherwise: string) => HTMLElement} */
const limitedTile = (name, format, value, limit, share, otherwise) => tile(name, format(value),
    known(share) ? `${asPercent(share)} of ${format(limit)}` : otherwise, share);

/** @param {number} peak */
const memoryTile = (peak) => limitedTile('Memory', asBytes, peak, figureAt('memory.covered_bytes'),
    figureAt('memory.efficiency'), 'at its peak');

function timeTile() {
    const limit = figureAt('time.limit_seconds'), share = figureAt('time.efficiency');
    return limitedTile('Time', asDuration, elapsed(), limit,
        isRunning() && known(share) ? elapsed() / limit : share,
        isRunning() ? 'so far' : 'from start to end');
}

export function tiles() {
    const uses = rowsOf(summary.gpus).map((gpu) => figure(gpu.utilization)).filter(known);
    const gpuUse = uses.reduce((sum, use) => sum + use, 0) / uses.length;
    const mpi = figureAt('mpi.share'), joules = figureAt('energy.joules');
    const coverage = figureAt('energy.coverage');
    const metered = coverage < 0.9 && `${asPercent(coverage)} of the time metered`;
    return el('div', 'tiles',
        tileOrReason('CPU', 'cpu.seconds', cpuTile),
        tileOrReason('Memory', 'memory.peak_bytes', memoryTile),
        tileOrReason('Time', 'wall_seconds', timeTile),
        tileOrReason('I/O', 'io.write_bytes', (written) => tile('I/O', asBytes(written),
            `written; ${asBytes(figureAt('io.read_bytes'))} read`)),
        known(gpuUse) &&
            tile('GPU', asPercent(gpuUse), `of ${counted(uses.length, 'GPU')}`, gpuUse),
        known(mpi) && tile('MPI', asPercent(mpi), 'of the ranks\' time', mpi),
        known(joules) && tile('Energy', asEnergy(joules),
            present([scopeNote('energy'), metered]).join('; ')));
}

const SOURCES = {sacct: 'Slurm\'s accounting', monitor: 'nomad monitor', sampler: 'the sampler'};
const SOURCED = {
    'job.state': 'state', 'wall_seconds': 'time', 'time.limit_seconds': 'time limit',
    'cpu.seconds': 'CPU', 'memory.peak_bytes': 'memory', 'io.read_bytes': 'I/O', 'steps': 'steps',
    'details': 'the rest',
};

/** Nothing, if all is the sampler's. */
function sourceNote() {
    const sources = fields(summary.figure_sources);
    const sentences = present(Object.entries(SOURCES).map(([source, name]) => {
        const figures = Object.entries(SOURCED).filter(([path]) => sources[path] === source);
        return figures.length > 0 && `From ${name}: ${figures.map(([, word]) => word).join(', ')}.`;
    }));
    return Object.values(sources).some((source) => source === 'sacct' || source === 'monitor') &&
        sentences.join(' ');
}

/** What the reader must know before trusting the figures. */
export function caveats() {
    const nodes = figureAt('coverage.nodes'), covered = figureAt('coverage.covered_nodes');
    const age = figureAt('progress.checked') - figureAt('progress.updated');
    return caveatList(present([
        isRunning() && age >= 1 && known(figureAt('cpu.seconds')) &&
            'Its time counts until this page was made. The other figures and the timelines are ' +
            `what its nodes last wrote, up to ${asDuration(age)} before that.`,
        covered < nodes && `The figures cover ${asNumber(covered)} of ${counted(nodes, 'node')}.`,
        sourceNote(),
        ...items(summary.notes).map(words),
    ]));
}
