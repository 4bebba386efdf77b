// timelines.js - the section that puts the ruler and the plots on one axis.

import {Axis} from './axis.js';
import {chartPlot} from './chart.js';
import {at, figureAt, items, known, lacksDetails, samples} from './data.js';
import {chooser, el, present, section} from './dom.js';
import {listenToKeys, zoomButtons} from './gestures.js';
import {heatPlot} from './heatmap.js';
import {plotsOf} from './plots.js';
import {ruler, stretchesOf} from './ruler.js';
import {Stage} from './stage.js';
import {asDate, asElapsed, counted} from './units.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./data.js').Host} Host */

function timelineNotes() {
    if (lacksDetails())
        return 'Slurm keeps no timeline of a job. '
            + 'With --nomad, the sampler records the job\'s own.';
    if (!samples)
        return 'This page was made from the summary alone. The job\'s directory has finer samples.';
    return present([
        'A rate is the average between two samples, and a level the highest that was seen.',
        samples.total && 'A node counts from its first step to its last; hatching is where ' +
            'nothing was measured.',
        samples.thinned && 'To keep this file small, the samples of single nodes were joined. ' +
            'Each joined stretch shows its highest.',
        samples.nodes.length < samples.node_count &&
            `Only the first ${counted(samples.nodes.length, 'node')} can be shown singly.`,
    ]).join(' ');
}

/** @type {(axis: Axis, menu: Child) => HTMLElement} */
function controls(axis, menu) {
    const status = el('span', 'status');
    function update() {
        const step = axis.span / 200;
        const range = `from ${asElapsed(axis.from, step)} to ${asElapsed(axis.to, step)}`;
        status.replaceChildren(...(known(axis.cursor)
            ? [`At ${asElapsed(axis.cursor, step)}`,
                el('span', 'wide', ` · ${asDate(axis.started + axis.cursor)}`)]
            : [`Peaks ${axis.zoomed ? range : 'of the whole run'}`]));
    }
    axis.addEventListener('view', update);
    axis.addEventListener('cursor', update);
    return el('div', 'toolbar', menu, status, zoomButtons(axis));
}

function axisOfJob() {
    const coarseCells = items(at('timelines.busy_cores')).length;
    return samples ? new Axis(samples.started, samples.seconds)
        : new Axis(figureAt('job.started'), coarseCells * figureAt('timelines.cell_seconds'));
}

/** @returns {?{element: ?HTMLElement, showNode: (name: unknown) => void}} */
export function timelines() {
    const axis = axisOfJob(), stage = new Stage(axis), stretches = stretchesOf(axis);
    const boundaries = Object.values(stretches).flat().map(({from}) => from);
    const hosts = samples?.total ? samples.nodes : [];
    const menu = chooser('Node', ['All nodes', ...hosts.map(({name}) => name)],
        (index) => show(hosts[index - 1]));

    /** @param {Host} [node] */
    function show(node) {
        menu.selectedIndex = node ? hosts.indexOf(node) + 1 : 0;
        stage.set(plotsOf(node).map((plot) => ('lines' in plot ? chartPlot(plot, axis, boundaries)
            : heatPlot(plot, axis, (host) => !node && hosts.includes(host) && show(host)))));
    }

    if (axis.seconds > 0) show();
    if (!stage.plots.length) return null;
    const body = el('div', 'timelines',
        el('div', 'pinned', controls(axis, hosts.length > 0 && menu), ruler(axis, stretches)),
        stage.element);
    body.tabIndex = 0;
    listenToKeys(body, axis);
    const element = section('Timelines',
        el('p', 'hint mouse', 'Drag to zoom, Shift-drag to pan, double-click to reset. ' +
            'Click a step, phase or node to see it alone.'),
        el('p', 'hint touch', 'Pinch to zoom, drag to pan, tap to read the values.'),
        body, el('p', 'note', timelineNotes()));
    return {element, showNode(name) {
        show(hosts.find((host) => host.name === name));
        element?.scrollIntoView();
    }};
}
