// collectors.js - whether the figures are coming in, and which probes are under orders.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, present} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {asDuration, asNumber, capitalized, counted} from '../../../html/script/units.js';
import {tile} from '../../../html/script/widgets.js';
import {ask} from '../api.js';
import {ago, fault, hostsOf, nodeLinks} from '../cluster_parts.js';
import {asMoment} from '../over_time.js';
import {empty, heading, panel, pill} from '../parts.js';
import {keepCurrent} from '../refresh.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

/** Each kind of problem: what it is, what to do, and its tone. */
const KINDS = {
    silent: ['nothing new has come', 'Check that the host is up and its collector runs. ' +
        'If it is retired, give its name to "nomad db forget".', 'bad'],
    failing: ['the last run failed', '', 'bad'],
    late: ['old batches are still coming',
        'It catches up by itself, unless its link is too slow.', 'fair'],
    lost: ['dropped in the last 7 days', '', 'bad'],
    skewed: ['the clock is 5 s or more off', 'Check its time service.', 'fair'],
};

/** @type {(problem: Fields) => string} */
function titleOf(problem) {
    const nodes = counted(figure(problem.count), 'host');
    if (problem.kind === 'lost') {
        const amounts = present([
            figure(problem.records) > 0 && counted(figure(problem.records), 'job record'),
            figure(problem.runs) > 0 && counted(figure(problem.runs), 'run')]);
        return amounts.join(' and ') || 'An unknown amount';
    }
    if (problem.kind === 'skewed') {
        const ends = [problem.least_ahead_seconds, problem.most_ahead_seconds].map(figure);
        const sizes = new Set(ends.map(Math.abs).sort((a, b) => a - b).map(asDuration));
        return `${[...sizes].join(' to ')} ${ends[0] > 0 ? 'ahead of' : 'behind'} the hub`;
    }
    return problem.collector ? `${problem.collector} on ${nodes}` : nodes;
}

/** @type {(problem: Fields, report: Fields) => HTMLElement} */
function problemLine(problem, report) {
    const kind = /** @type {keyof KINDS} */ (problem.kind), [, advice, tone] = KINDS[kind];
    const last = ago(problem.last_time, report);
    const when = {silent: `last run ${last}`, late: `newest run ${last}`, lost: last, skewed: '',
        failing: problem.last_time ? `last stored ${last}` : 'has stored nothing'}[kind];
    const reason = words(problem.reason);
    return fault(pill(kind, tone), [el('b', '', titleOf(problem)), nodeLinks(problem.node_list)],
        present([reason && `${capitalized(reason)}.`, known(figure(problem.from_time)) &&
            `It was from ${asMoment(figure(problem.from_time))} ` +
            `to ${asMoment(figure(problem.to_time))}.`,
        kind === 'silent' && problem.collector ? 'The host\'s other collectors still run.' : advice,
        ]).join(' '), when);
}

/** @type {(report: Fields) => string} */
function headline(report) {
    const daemons = figure(report.daemons), problems = rowsOf(report.problems).length;
    if (problems)
        return `${counted(problems, 'problem')} among ${counted(figure(report.nodes), 'host')}.`;
    return daemons > 0 ? `All is well on ${counted(daemons, 'host')}.`
        : 'No daemon runs; the figures are from single runs.';
}

/** @type {(report: Fields) => HTMLElement} */
const tiles = (report) => el('div', 'tiles',
    tile('Hosts', asNumber(figure(report.nodes)), `last run ${ago(report.last_time, report)}`),
    ...Object.entries(KINDS).map(([kind, [meaning, , tone]]) => {
        const count = new Set(rowsOf(report.problems).filter((problem) => problem.kind === kind)
            .flatMap(({node_list: list}) => [...hostsOf(words(list))])).size;
        const element = tile(capitalized(kind), counted(count, 'host'), meaning);
        if (count > 0) element.classList.add(tone, 'toned');
        return element;
    }));

/** @type {(report: Fields) => Child} */
const orders = (report) => table(rowsOf(report.orders).map((order) =>
    ({...order, nodes: order.nodes ?? 'all', until: order.until ?? 'never'})), {
    probe: 'Probe',
    action: {title: 'Order', cell: ({action, interval_seconds: interval, reduced}) =>
        (action === 'disable' ? 'off' : action === 'reset' ? 'as nomad.toml'
            : (interval ? `every ${interval} s` : 'on') + (reduced ? ', reduced' : ''))},
    nodes: 'Nodes',
    until: {title: 'Ends', format: (time) => `in ${asDuration(time - figure(report.time))}`},
    given: {title: 'Given', format: asMoment}, user: 'By',
}) ?? empty('No order is in force.', 'Each host runs what its nomad.toml says. ',
    el('code', '', 'nomad probe enable'), ' and ', el('code', '', 'disable'), ' overrule that.');

/** @type {import('../views.js').Page['show']} */
export async function show() {
    const {collectors, ...rest} = await ask('collectors'), health = fields(collectors);
    /** @type {Fields} */
    const report = {...health, ...rest, last_time: health.time};
    const problems = rowsOf(report.problems);
    const title = report.cluster ? `Collectors of ${report.cluster}` : 'Collectors';
    const inForce = panel('Orders', [], orders(report));
    keepCurrent();
    if (!figure(report.nodes))
        return [heading(title, null), empty('No collector has run.', 'Start one with ',
            el('code', '', 'nomad collect -i 60'), '.'), inForce];
    return [
        heading(title, headline(report)), tiles(report),
        problems.length > 0 && panel('Problems', [],
            el('ul', 'faults', ...problems.map((problem) => problemLine(problem, report)))),
        inForce,
        panel('Each collector', [el('span', 'note', 'Hosts, by their last run')],
            table(report.each, {
                name: 'Collector', nodes: 'Hosts', ok: 'Working', failing: 'Failing',
                overdue: 'Overdue', empty: 'Nothing to store', absent: 'No source',
                interval_seconds: 'Shortest interval',
                time: {title: 'Last run', format: (time) => ago(time, report)},
            })),
    ];
}
