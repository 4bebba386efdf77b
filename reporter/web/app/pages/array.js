// array.js - an array's tasks: how they ended, how they differ, and which stand out.

import {fields, figure, known, rowsOf, words} from '../../../html/script/data.js';
import {el, present, section} from '../../../html/script/dom.js';
import {formatOf} from '../../../html/script/keys.js';
import {table} from '../../../html/script/table.js';
import {
    asBytes, asDate, asDuration, asNumber, asPercent, counted,
} from '../../../html/script/units.js';
import {caveatList, copyable, tile} from '../../../html/script/widgets.js';
import {ask} from '../api.js';
import {historyLinks, historySection} from '../job_history.js';
import {
    FAILURES, jobPath, linkToJob, shareTile, statePill, stateTone, stateWords, UNFINISHED,
} from '../job_parts.js';
import {link, nodeLink} from '../parts.js';
import {keepCurrent} from '../refresh.js';
import {seesOthers} from '../scope.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const MAX_SQUARES = 2000;
/** @type {Record<string, string>} */
const FIGURES = {
    wall_seconds: 'Time', cpu_seconds: 'CPU time', cpu_efficiency: 'CPU use',
    memory_peak_bytes: 'Memory', read_bytes: 'Read', write_bytes: 'Written',
};
/** @type {Record<string, string>} */
const MARKS = {good: '', bad: '×', live: '▸', '': '·'};

/** As sbatch --array takes them: "3,7-9".
 * @type {(tasks: Fields[]) => string} */
function taskRanges(tasks) {
    const numbers = tasks.map(({id}) => Number(words(id).split('_')[1])).filter(known)
        .sort((a, b) => a - b);
    return numbers.map((number, i) => (numbers[i - 1] !== number - 1 ? `,${number}`
        : numbers[i + 1] !== number + 1 ? `-${number}` : '')).join('').slice(1);
}

/** @type {(states: Fields, tasks: Fields[]) => ?HTMLElement} */
function endings(states, tasks) {
    const failed = taskRanges(tasks.filter(({state}) => FAILURES.includes(words(state))));
    const squares = tasks.length <= MAX_SQUARES && tasks.map(({id, state}) => {
        const tone = stateTone(words(state)), title = `${id}: ${stateWords(words(state))}`;
        // The table below has the same links, for the keyboard.
        return Object.assign(link(MARKS[tone], jobPath(id)),
            {className: tone, title, ariaLabel: title, tabIndex: -1});
    });
    return section('How its tasks ended',
        el('p', 'controls', ...Object.entries(states).map(([state, count]) => el('span',
            `pill ${stateTone(state)}`,
            `${asNumber(figure(count))} ${stateWords(state).toLowerCase()}`))),
        squares && el('div', 'tasks', ...squares),
        failed && copyable(`#SBATCH --array=${failed}`, 'To rerun the failed'));
}

/** @type {(totals: Fields) => HTMLElement} */
function totalTiles(totals) {
    const why = 'no task has this figure', written = figure(totals.write_bytes);
    return el('div', 'tiles',
        shareTile('CPU', figure(totals.cpu_efficiency),
            `of the ${asDuration(figure(totals.held_cpu_seconds))} held`, why),
        shareTile('Memory', figure(totals.highest_memory_share), 'of its limit, in the fullest',
            why),
        shareTile('Time', figure(totals.highest_time_share), 'of its limit, in the longest', why),
        known(written) && tile('I/O', asBytes(written),
            `written; ${asBytes(figure(totals.read_bytes))} read`));
}

/** @type {(spread: Fields) => ?HTMLElement} */
function spreadSection(spread) {
    const rows = Object.entries(FIGURES).filter(([key]) => figure(fields(spread[key]).count) > 0)
        .map(([key, title]) => el('tr', '', el('td', '', title),
            ...['min', 'p10', 'median', 'p90', 'max'].map((point) =>
                el('td', 'number', formatOf(key)(figure(fields(spread[key])[point]))))));
    const kind = spread.of === 'completed' ? 'completed' : 'so far';
    const which = `Of ${asNumber(figure(spread.jobs))} ${kind}`;
    return section('Spread', rows.length > 0 && el('div', 'scroller', el('table', '',
        el('thead', '', el('tr', '', el('th', '', which),
            ...['Least', '10%', 'Median', '90%', 'Most'].map((title) =>
                el('th', 'number', title)))),
        el('tbody', '', ...rows))));
}

/** @type {(outlier: Fields) => string} */
const oddities = ({figures}) => rowsOf(figures).map(({key, value, median}) => {
    const format = formatOf(words(key));
    return `${FIGURES[words(key)]} ${format(figure(value))} (median ${format(figure(median))})`;
}).join('; ');

/** @type {(visit: import('../views.js').Visit, runs: Fields) => Promise<Child[]>} */
export async function draw(visit, runs) {
    const array = await ask(jobPath(runs.id));
    const group = fields(array.group), tasks = rowsOf(array.jobs);
    const title = `Array ${runs.id}`, share = figure(group.completed_share);
    const node = {title: 'Node', cell: (/** @type {Fields} */ task) =>
        visit.me.admin === true && !!task.node && nodeLink(task.node)};
    const about = present([
        `${asNumber(figure(fields(array.states).COMPLETED) || 0)} of ` +
            `${counted(figure(group.jobs), 'task')} completed (${asPercent(share)})`,
        known(figure(group.started)) && `started ${asDate(figure(group.started))}`,
        known(figure(array.wall_seconds)) && `over ${asDuration(figure(array.wall_seconds))}`,
        ...['user', 'cluster'].map((key) => words(group[key]) && `${key} ${group[key]}`),
    ]);
    if (UNFINISHED.some((state) => state in fields(array.states))) keepCurrent();
    document.title = `${title} · NØMAD`;
    return [
        el('header', '', el('p', 'eyebrow', title),
            el('div', 'title', el('h1', '', words(group.name) || title)),
            el('p', 'about', ...about.map((text) => el('span', '', text)))),
        el('div', 'controls ways', ...historyLinks(runs), seesOthers(visit) && !!group.user &&
            el('span', 'note', link(`Jobs of ${group.user}`, 'jobs', {user: group.user}))),
        totalTiles(fields(array.totals)),
        caveatList(array.notes),
        el('div', 'columns', endings(fields(array.states), tasks),
            spreadSection(fields(array.spread))),
        section('Outliers',
            table(rowsOf(array.outliers).map((task) => ({...task, odd: oddities(task)})),
            {id: {title: 'Task', cell: linkToJob}, node, odd: 'Stands out by'})),
        section('Tasks', table(tasks, {
            id: {title: 'Task', cell: linkToJob}, state: {title: 'State', cell: statePill}, node,
            wall_seconds: {title: 'Time', bar: true}, cpu_efficiency: {title: 'CPU use', bar: true},
            memory_peak_bytes: {title: 'Memory', bar: true}, read_bytes: 'Read',
            write_bytes: 'Written', exit_code: 'Exit',
        })),
        historySection(runs),
    ];
}
