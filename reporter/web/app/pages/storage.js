// storage.js - how full each file system is, and where that is heading.

import {fields, figure, items, known, rowsOf, words} from '../../../html/script/data.js';
import {el, meter, present} from '../../../html/script/dom.js';
import {table} from '../../../html/script/table.js';
import {asBytes, asDuration, asPercent, counted, DAY} from '../../../html/script/units.js';
import {ask, query} from '../api.js';
import {ago} from '../cluster_parts.js';
import {asDay, asMoment, CalendarAxis, chartsOn} from '../over_time.js';
import {changeLink, choice, empty, heading, nodeLink, panel, pill} from '../parts.js';

/** @typedef {import('../../../html/script/chart.js').Line} Line */
/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const MOST_DRAWN = 8, PROJECTED_STEPS = 400, SOON = 30 * DAY, VERY_SOON = 3 * DAY;
/** A projection is drawn at most this many times as far ahead as the history goes back. */
const REACH = 2;

/** @type {Record<string, string>} */
const OUTLOOKS = {
    'growing': 'growing slowly', 'cleaned': 'clean-ups keep up', 'erratic': 'too erratic to tell',
    'too-short': 'too early to tell', 'no-answer': 'does not answer',
    'not-measured': 'not measured',
};

const asCount = new Intl.NumberFormat('en', {notation: 'compact'}).format;
const resource = query.of === 'inodes' ? 'inodes' : 'space';
const asAmount = resource === 'inodes' ? asCount : asBytes;

/** @type {(seconds: number) => string} */
const asSpan = (seconds) =>
    (seconds >= 2 * DAY ? counted(Math.round(seconds / DAY), 'day') : asDuration(seconds));

/** @type {(fill: unknown) => number} */
const secondsLeft = (fill) => Number(fields(fill).seconds_to_full ?? Infinity);

/** Of its space or its inodes, whichever runs out first.
 * @type {(disk: Fields, report: Fields) => [string, string]} its words and tone */
function outlookOf(disk, report) {
    const left = Math.min(secondsLeft(disk.space), secondsLeft(disk.inodes));
    const full = left < secondsLeft(disk.space) ? 'out of inodes' : 'full';
    const outlook = words(fields(disk.space).outlook);
    if (!disk.mounted) return [`unmounted ${ago(disk.time, report)}`, ''];
    if (known(left))
        return [left ? `${full} in ${asSpan(left)}` : full,
            left < VERY_SOON ? 'bad' : left < SOON ? 'fair' : ''];
    if (outlook === 'stale') return [`last read ${ago(disk.time, report)}`, 'fair'];
    return [OUTLOOKS[outlook] ?? outlook, outlook === 'no-answer' ? 'bad' : ''];
}

/** @type {(disks: Fields[], report: Fields) => string} */
function headline(disks, report) {
    const urgent = disks.map((disk) => [words(disk.mount), ...outlookOf(disk, report)])
        .filter(([, , tone]) => tone);
    const untold =
        disks.filter(({space}) => /erratic|too-short/.test(words(fields(space).outlook)));
    return present([
        ...urgent.slice(0, 3).map(([mount, text]) => `${mount}: ${text}.`),
        urgent.length > 3 && `${urgent.length - 3} more need a look.`,
        !urgent.length && untold.length < disks.length &&
            'None is forecast to fill within 30 days.',
        untold.length > 0 && `No forecast for ${counted(untold.length, 'file system')}.`,
    ]).join(' ');
}

/** @type {(fill: Fields, now: number) => string} */
function explanation(fill, now) {
    const left = secondsLeft(fill), upset = fields(fill.set_aside);
    const basis = asSpan(figure(fill.basis_seconds)), growth = figure(fill.growth_per_day);
    const pace = `${asAmount(Math.abs(growth))} a day over the last ${basis}`;
    const trend = {
        filling: () => `It grew by ${pace}. At that pace it is full on ` +
            `${(left < 2 * DAY ? asMoment : asDay)(now + left)}.`,
        growing: () => `It grew by ${pace}, too slowly to give a date.`,
        shrinking: () => `It shrank by ${pace}.`,
        cleaned: () => 'It grows, and regular clean-ups keep up.',
        steady: () => `It was steady over the last ${basis}.`,
        erratic: () => `It swung too widely in the last ${basis} to tell when it is full.`,
    }[words(fill.outlook)];
    return present([trend?.(), !!upset.kind && `That leaves out a ${upset.kind} of ` +
        `${asAmount(Math.abs(figure(upset.amount)))} around ${asMoment(figure(upset.time))}.`,
    ]).join(' ');
}

/** @type {(label: string, color: string, from: number, to: number, values: Float64Array) =>
 *     Line} */
const evenLine = (label, color, from, to, values) => ({label, color, track: {values,
    edges: Float64Array.from({length: values.length + 1},
        (_, i) => from + (to - from) * i / values.length)}});

/** @type {(disk: Fields, now: number) => Child} */
function chart(disk, now) {
    const fill = fields(disk[resource]), start = figure(fill.history_from_time);
    const past = figure(disk.time) - start, share = figure(fill.share);
    const history = Float64Array.from(items(fill.history), figure);
    if (!(past > 0) || !history.some(known)) return null;
    const left = secondsLeft(fill) + now - figure(disk.time);
    const slope = fill.outlook === 'filling' ? (1 - share) / left
        : /growing|shrinking|steady/.test(words(fill.outlook))
            ? figure(fill.growth_per_day) / DAY / (figure(fill.used) + figure(fill.available))
            : NaN;
    const ahead = !known(slope) ? 0 : known(left) ? Math.min(left, past * REACH) : past / 2;
    const projected = Float64Array.from({length: PROJECTED_STEPS},
        (_, i) => Math.max(0, share + slope * ahead * (i + 1) / PROJECTED_STEPS));
    return chartsOn(new CalendarAxis(start, (past + ahead) * (ahead ? 1.04 : 1)), [{
        title: resource === 'inodes' ? 'Inodes' : 'Space', note: '', format: asPercent, whole: 1,
        lines: [evenLine('Used', 'blue', 0, past, history), ...(ahead
            ? [{...evenLine('Projected', 'orange', past, past + ahead, projected), dashed: true}]
            : [])],
    }], {}, [past]);
}

/** @type {(disk: Fields, report: Fields) => HTMLElement} */
function card(disk, report) {
    const fill = fields(disk[resource]), share = figure(fill.share), nodes = figure(disk.nodes);
    const where = disk.shared && nodes > 1 ? [`shared by ${counted(nodes, 'node')}`]
        : [disk.shared ? 'seen from ' : 'on ', nodeLink(disk.node),
            nodes > 1 && `, the fullest of ${counted(nodes, 'node')}`];
    return el('section', 'card panel disk',
        el('div', 'heading', el('h2', '', words(disk.mount)), pill(...outlookOf(disk, report))),
        known(share) ? el('p', 'level', el('b', '', asPercent(share)),
            `${asAmount(figure(fill.used))} used, ${asAmount(figure(fill.available))} free`)
            : el('p', 'absent', 'Not measured: ' +
                (fill.outlook === 'no-answer' ? 'it does not answer.'
                    : 'it does not report this.')),
        known(share) && meter(share), chart(disk, figure(report.time)),
        el('p', '', explanation(fill, figure(report.time))),
        el('p', 'note', `${disk.type}, ${disk.source}, `, ...where,
            `. Read ${ago(disk.time, report)}.`));
}

/** @type {(disks: Fields[], report: Fields) => Child} */
const overview = (disks, report) => table(disks.map((disk) => ({
    disk, mount: disk.mount, total_bytes: fields(disk.space).total,
    free_bytes: fields(disk.space).available, space_share: fields(disk.space).share,
    inode_share: fields(disk.inodes).share, outlook: outlookOf(disk, report)[0],
})), {
    mount: {title: 'Mount', cell: ({mount}) => changeLink(words(mount), {mount})},
    total_bytes: 'Size', free_bytes: 'Free', space_share: {title: 'Space', bar: true},
    inode_share: {title: 'Inodes', bar: true},
    outlook: {title: 'Outlook', cell: ({disk}) => pill(...outlookOf(fields(disk), report))},
});

/** @type {import('../views.js').Page['show']} */
export async function show() {
    const report = await ask('disk', {node: query.node}), disks = rowsOf(report.filesystems);
    const chosen = disks.filter(({mount}) => mount === query.mount);
    const drawn = chosen.length ? chosen : disks.slice(0, MOST_DRAWN);
    const title = query.node ? `Storage on ${query.node}` : 'Storage';
    if (!disks.length)
        return [heading(title, null),
            empty(`Not measured: ${words(report.not_measured) || 'none is mounted'}.`,
                'Run ', el('code', '', 'nomad collect -i 60'), ' on a host that mounts them.')];
    return [
        heading(title, headline(disks, report),
            (chosen.length > 0 || !!query.node) &&
                changeLink('Show all', {mount: null, node: null}),
            choice('of', [['', 'Space'], ['inodes', 'Inodes']])),
        el('div', 'columns', ...drawn.map((disk) => card(disk, report))),
        disks.length > 1 && panel('All file systems', [], overview(disks, report)),
    ];
}
