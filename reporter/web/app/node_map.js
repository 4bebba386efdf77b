// node_map.js - a square for each node, which links to its page.

import {figure, known, words} from '../../html/script/data.js';
import {button, clamp, el, present} from '../../html/script/dom.js';
import {asNumber, asPercent} from '../../html/script/units.js';
import {address, query} from './api.js';
import {changeAddress, choice, empty, inPlace, panel} from './parts.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {{label: string, share?: (node: Fields) => number}} Measure */

/** Up to so many nodes, squares have this class. */
const SIZES = Object.entries({named: 96, large: 800, small: Infinity});
/** A load this many times the CPUs is more than a busy node's own daemons add. */
const OVERLOAD = 1.2;

/** @type {Record<string, Measure>} */
const MEASURES = {
    '': {label: 'State'},
    'load': {label: 'Load', share: ({load, cpus}) => figure(load) / figure(cpus)},
    'cpu': {label: 'CPU use', share: (node) => figure(node.cpu_busy_share)},
    'memory': {label: 'Memory', share: (node) => figure(node.memory_used_share)},
    'gpu': {label: 'GPU use', share: (node) => figure(node.gpu_busy_share)},
};

/** Each look is a class of app.css, with a shape as well as a colour. In the legend's order. */
const LOOKS = {
    allocated: 'Allocated', mixed: 'Partly allocated', idle: 'Idle', off: 'Powered down',
    level0: 'Under 5%', level1: '5–25%', level2: '25–50%', level3: '50–75%', level4: 'Over 75%',
    over: `Over ${asPercent(OVERLOAD)}`, drained: 'Drained or draining', down: 'Down or failing',
    unlisted: 'Not in Slurm', unmeasured: 'Not measured',
};

/** @type {(node: Fields, measure?: Measure) => string} */
export function lookOf(node, {share} = MEASURES['']) {
    const kind = words(node.kind);
    const state = !kind ? 'unlisted' : /^(allocated|mixed|idle|off)$/.test(kind) ? kind
        : kind.startsWith('drain') ? 'drained' : 'down';
    if (!share || state === 'down') return state;
    const value = share(node);
    return !known(value) ? 'unmeasured' : value > OVERLOAD ? 'over'
        : `level${[0.05, 0.25, 0.5, 0.75].filter((bound) => value >= bound).length}`;
}

/** @type {(node: Fields) => string} */
export const stateOf = ({kind}) => (!kind ? 'not in Slurm' : kind === 'off' ? 'powered down'
    : kind === 'mixed' ? 'partly allocated' : words(kind));

/** @type {(node: Fields) => string[]} */
function particulars(node) {
    /** @type {(value: unknown, text: (figure: number) => string) => string | false} */
    const ifKnown = (value, text) => known(figure(value)) && text(figure(value));
    return /** @type {string[]} */ (present([
        words(node.reason),
        ifKnown(node.allocated_cpus, (n) => `${asNumber(n)} of ${node.cpus} CPUs allocated`),
        ifKnown(node.load, (load) => `Load ${asNumber(load)}`),
        ifKnown(node.cpu_busy_share, (share) => `CPUs ${asPercent(share)} busy`),
        ifKnown(node.memory_used_share, (share) => `Memory ${asPercent(share)} used`),
        figure(node.gpus) > 0 &&
            ifKnown(node.allocated_gpus, (n) => `${asNumber(n)} of ${node.gpus} GPUs allocated`),
        ifKnown(node.gpu_busy_share, (share) => `GPUs ${asPercent(share)} busy`),
    ]));
}

/** A node is in one group: that of all its partitions, or of its name up to its last number.
 * @type {(nodes: Fields[]) => [string, Fields[]][]} */
function groupsOf(nodes) {
    /** @type {Map<string, Fields[]>} */
    const groups = new Map();
    for (const node of nodes) {
        const name = query.group === 'name' ? /^(.*?)\d+\D*$/.exec(words(node.name))?.[1]
            : words(node.partitions).replaceAll(',', ', ');
        const title = !name ? '' : query.group === 'name' ? `${name}…` : name;
        if (!groups.get(title)?.push(node)) groups.set(title, [node]);
    }
    return [...groups].sort(([a, these], [b, those]) => Number(!a) - Number(!b) ||
        (query.group === 'name' ? 0 : those.length - these.length));
}

/** The square that an arrow leads to from the one at index.
 * @type {(squares: HTMLElement[], index: number, step: number) => HTMLElement | undefined} */
function inNextRow(squares, index, step) {
    const start = squares[index].getBoundingClientRect();
    let best, row = NaN, distance = Infinity;
    for (let i = index + step; squares[i]; i += step) {
        const {top, left} = squares[i].getBoundingClientRect();
        if (top === start.top) continue;
        if (known(row) && top !== row) break;
        row = top;
        if (Math.abs(left - start.left) < distance)
            [best, distance] = [squares[i], Math.abs(left - start.left)];
    }
    return best;
}

/** The map is one stop of the Tab key, and the arrows move within it.
 * @type {(map: HTMLElement, squares: HTMLElement[]) => void} */
function listenToArrows(map, squares) {
    let stop = squares[0];
    stop.tabIndex = 0;
    map.addEventListener('keydown', (event) => {
        const index = squares.indexOf(/** @type {HTMLElement} */ (event.target));
        /** @type {Record<string, () => HTMLElement | undefined>} */
        const moves = {
            ArrowLeft: () => squares[index - 1], ArrowRight: () => squares[index + 1],
            ArrowUp: () => inNextRow(squares, index, -1),
            ArrowDown: () => inNextRow(squares, index, 1),
            Home: () => squares[0], End: () => squares[squares.length - 1],
        };
        if (index < 0 || event.altKey || !moves[event.key]) return;
        event.preventDefault();
        const next = moves[event.key]() ?? squares[index];
        stop.tabIndex = -1;
        (stop = next).tabIndex = 0;
        next.focus();
    });
}

/** @type {(map: HTMLElement, nodeOf: Map<unknown, Fields>) => void} */
function addCallout(map, nodeOf) {
    const callout = map.appendChild(Object.assign(el('div', 'callout'), {hidden: true}));
    /** @type {unknown} */
    let tapped = null;
    let byFinger = false;
    /** @param {Event} event */
    function describe({target}) {
        const node = nodeOf.get(target);
        callout.hidden = !node;
        if (!node || !(target instanceof HTMLElement)) return;
        callout.replaceChildren(el('b', '', `${node.name} · ${stateOf(node)}`),
            ...present([...particulars(node), byFinger && 'Tap again to open it.'])
                .map((text) => el('p', '', text)));
        const square = target.getBoundingClientRect(), frame = map.getBoundingClientRect();
        const {offsetWidth: width, offsetHeight: height} = callout;
        const top = square.bottom + height + 8 < innerHeight ? square.bottom + 8
            : square.top - height - 8;
        callout.style.left = `${clamp(square.left - frame.left, 0, frame.width - width)}px`;
        callout.style.top = `${top - frame.top}px`;
    }
    map.addEventListener('pointerover', (event) => {
        byFinger = event.pointerType === 'touch';
        describe(event);
    });
    map.addEventListener('focusin', describe);
    map.addEventListener('focusout', () => (callout.hidden = true));
    map.addEventListener('pointerleave', () => (callout.hidden ||= !byFinger));
    map.addEventListener('keydown', ({key}) => {
        byFinger = false;
        callout.hidden ||= key === 'Escape';
    });
    // A finger cannot hover, and may well miss.
    map.addEventListener('click', (event) => {
        if (byFinger && tapped !== event.target) event.preventDefault();
        tapped = event.target;
    });
}

/** @type {(nodes: Fields[], measure: Measure, size: string) => HTMLElement} */
function squaresOf(nodes, measure, size) {
    /** @type {Map<HTMLElement, Fields>} */
    const nodeOf = new Map();
    const [before, after] = address('nodes/*').split(/(?<=nodes\/)\*/);
    /** @param {Fields} node */
    function square(node) {
        const name = words(node.name), look = lookOf(node, measure), value = measure.share?.(node);
        const reading = value === undefined || look === 'down' ? stateOf(node)
            : known(value) ? asPercent(value) : 'not measured';
        const anchor = size !== 'named' ? el('a', `look ${look}`)
            : el('a', '', el('i', `look ${look}`), el('b', '', name), el('span', 'note', reading));
        anchor.href = before + encodeURIComponent(name) + after;
        anchor.tabIndex = -1;
        anchor.ariaLabel = `${name}, ${reading}`;
        nodeOf.set(anchor, node);
        return anchor;
    }
    const map = el('div', `map ${size}`, ...groupsOf(nodes).map(([title, members]) => {
        const grid = el('div', 'squares', ...members.map(square));
        const columns = size === 'named' ? members.length
            : Math.max(Math.min(members.length, 16), Math.ceil(members.length / 4));
        grid.style.setProperty('--columns', String(columns));
        return el('div', '', el('h3', '', title || 'Other hosts',
            el('span', 'note', ` ${asNumber(members.length)}`)), grid);
    }));
    listenToArrows(map, [...nodeOf.keys()]);
    addCallout(map, nodeOf);
    return map;
}

/** Each key counts the nodes of a look, and shows them alone.
 * @type {(nodes: Fields[], measure: Measure, redraw: () => void) => HTMLElement} */
function legendOf(nodes, measure, redraw) {
    const looks = nodes.map((node) => lookOf(node, measure));
    const found = Object.entries(LOOKS).filter(([look]) => looks.includes(look));
    const keys = found.map(([look, label]) => {
        const key = button('', () => {
            changeAddress({only: query.only === look ? '' : look});
            for (const other of keys) other.ariaPressed = String(other === key && !!query.only);
            redraw();
        });
        key.ariaPressed = String(query.only === look);
        key.append(el('i', `look ${look}`), `${label} `,
            el('b', '', asNumber(looks.filter((other) => other === look).length)));
        return key;
    });
    return el('div', 'keys', ...keys);
}

/** @type {(all: Fields[]) => HTMLElement} */
function mapPanel(all) {
    const offered = Object.entries(MEASURES).filter(([, {share}]) =>
        !share || all.some((node) => known(share(node))));
    const [key, measure] = offered.find(([name]) => name === query.colour) ?? offered[0];
    const nodes = key !== 'gpu' ? all
        : all.filter((node) => figure(node.gpus) > 0 || known(figure(node.gpu_busy_share)));
    const stage = el('div', '');
    const finder = Object.assign(el('input', ''), {
        type: 'search', value: query.find ?? '', placeholder: 'Name or reason',
        ariaLabel: 'Find nodes',
    });
    function redraw() {
        const sought = finder.value.trim().toLowerCase();
        const picked = nodes.filter((node) => lookOf(node, measure) === query.only);
        const shown = (picked.length ? picked : nodes).filter(({name, reason}) =>
            `${name}\n${words(reason)}`.toLowerCase().includes(sought));
        const [size] = SIZES.find(([, most]) => shown.length <= most) ?? SIZES[0];
        stage.replaceChildren(shown.length ? squaresOf(shown, measure, size)
            : empty('No node matches.', 'Clear the search, or the chosen key.'));
    }
    finder.addEventListener('input', () => {
        changeAddress({find: finder.value});
        redraw();
    });
    redraw();
    return panel('Nodes', [finder,
        choice('colour', offered.map(([name, {label}]) => [name, label])),
        choice('group', [['', 'By partition'], ['name', 'By name']])],
    legendOf(nodes, measure, redraw), stage, el('p', 'note', present([
        key === 'load' && 'Slurm\'s load average, over the node\'s CPUs.',
        nodes.length < all.length && 'Nodes without GPUs are left out.',
        'Choose a key of the legend to see its nodes alone.']).join(' '),
    el('span', 'hint mouse', ' The arrow keys move between nodes, and Enter opens one.')));
}

/** @type {(nodes: Fields[]) => HTMLElement} */
export function nodeMap(nodes) {
    const {compare} = new Intl.Collator('en', {numeric: true});
    const sorted = [...nodes].sort((a, b) => compare(words(a.name), words(b.name)));
    return inPlace(['colour', 'group'], () => mapPanel(sorted));
}
