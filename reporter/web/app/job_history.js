// job_history.js - a job's earlier runs, and what they say that its next should ask for.

import {fields, figure, items, known, rowsOf, words} from '../../html/script/data.js';
import {el, section} from '../../html/script/dom.js';
import {table} from '../../html/script/table.js';
import {asBytes, asDuration, counted} from '../../html/script/units.js';
import {copyable} from '../../html/script/widgets.js';
import {ask} from './api.js';
import {healthBadge, jobPath, linkToJob, moment, statePill} from './job_parts.js';
import {actionLink, later, link} from './parts.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/dom.js').Child} Child */
/** @typedef {import('../../html/script/units.js').Format} Format */

/** docs/json.md has the verdicts.
 * @type {(ruling: Fields, unit: string, format: Format) => string} */
function rulingText(ruling, unit, format) {
    const [asked, advised] = ['requested', 'advised'].map((key) =>
        format(figure(ruling[`${key}_${unit}`])));
    const runs = `the last ${counted(figure(ruling.runs), 'run')}`;
    const killed = figure(ruling.killed) > 0 && `${ruling.killed} of ${runs} ran out`;
    const need = figure(ruling[`need_${unit}`]);
    switch (ruling.verdict) {
    case 'lower':
        return `${advised} in place of ${asked} would have fitted ${ruling.fitted} of ${runs}.`;
    case 'raise': return `Try ${advised} in place of ${asked}: ${killed}.`;
    case 'killed': return `Ask for no less than ${asked}: ${killed || 'it has run out before'}.`;
    case 'no-request': return 'It has no request on record.';
    case 'several-nodes': return 'Not measured: history has only the sum of its nodes.';
    case 'too-few-runs': return 'Too few runs of this size have completed to tell.';
    case 'still-running': return `Keep ${asked} for now: runs that have not ended may need more.`;
    default:
        return !known(need) ? `Keep ${asked}.`
            : `Keep ${asked}: the large ones of ${runs} need ${format(need)}` +
                `${killed ? ` or more, and ${ruling.killed} ran out` : ''}.`;
    }
}

/** @type {(id: unknown) => Promise<Child[]>} */
async function nextRequest(id) {
    const advice = await ask(jobPath(id, 'advice'));
    const options = items(advice.sbatch).map((line) => words(line).replace('#SBATCH ', ''));
    return [el('dl', 'reasons rulings',
        el('div', '', el('dt', '', 'Time limit'),
            el('dd', '', rulingText(fields(advice.time), 'seconds', asDuration))),
        el('div', '', el('dt', '', 'Memory'),
            el('dd', '', rulingText(fields(advice.memory), 'bytes', asBytes)))),
    options.length > 0 && copyable(`#SBATCH ${options.join(' ')}`)];
}

/** Of the route jobs/ID/runs. Nothing, for a job that has not run before.
 * @type {(runs: Fields) => ?HTMLElement} */
export function historySection({id, kind, array_id: array, earlier}) {
    if (!rowsOf(earlier).length) return null;
    const list = table(earlier, {
        id: {title: kind === 'array' ? 'Array' : 'Job', cell: linkToJob},
        name: 'Name',
        submit_time: {title: 'Submitted', format: String, cell: (run) => moment(run.submit_time)},
        ...(kind === 'array' ? {} : {
            state: {title: 'State', cell: statePill}, cpus: 'CPUs',
            wall_seconds: {title: 'Time', bar: true},
            health: {title: 'Health', cell: (/** @type {Fields} */ run) => healthBadge(run.health)},
        }),
        start_time: {title: 'With this one', format: String,
            cell: (run) => link('Compare', jobPath(id, 'compare'), {with: run.id})},
    });
    // One request cannot speak for the several of a heterogeneous job.
    return section('Earlier runs', !words(id).includes('+') && later(nextRequest(array ?? id)),
        list);
}

/** @type {(runs: Fields, hasRun?: boolean) => Child[]} */
export function historyLinks({id, earlier}, hasRun = true) {
    const previous = rowsOf(earlier)[0]?.id;
    return [
        hasRun && actionLink(previous ? 'Compare with the previous run' : 'Compare',
            jobPath(id, 'compare'), {with: previous}),
        !!previous && Object.assign(el('a', 'action', 'What to ask for'), {href: '#earlier-runs'})];
}
