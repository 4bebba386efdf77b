// job.js - one job, as the report.html of its directory shows it, and the ways on from it.

import {
    fields, figure, figureAt, items, known, rowsOf, summary, takeReport, words,
} from '../../../html/script/data.js';
import {el} from '../../../html/script/dom.js';
import {report} from '../../../html/script/report.js';
import {ask, fetchRoute, query} from '../api.js';
import {historyLinks, historySection} from '../job_history.js';
import {jobPath, UNFINISHED} from '../job_parts.js';
import {actionLink, changeLink, link, nodeLink} from '../parts.js';
import {keepCurrent} from '../refresh.js';
import {seesOthers} from '../scope.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const MAX_LINKED = 8;

/** The latest few of a job that was requeued.
 * @type {(count: number) => Child} */
function runChooser(count) {
    const numbers =
        Array.from({length: Math.min(count, MAX_LINKED)}, (_, i) => count - i).reverse();
    return count > 1 && el('div', 'choice', ...numbers.map((run) =>
        changeLink(`Run ${run}`, {run: run < count && run}, run === Number(query.run ?? count))));
}

function nodeLinks() {
    const names = rowsOf(summary.nodes).map(({name}) => words(name)).filter(Boolean);
    const list = el('span', 'note linked', 'On', ...names.slice(0, MAX_LINKED).map(nodeLink));
    if (names.length <= MAX_LINKED) return names.length > 0 && list;
    return el('details', 'note', el('summary', '', 'Its nodes'),
        el('span', 'linked', ...names.map(nodeLink)));
}

/** @type {(visit: import('../views.js').Visit, runs: Fields) => HTMLElement} */
function ways(visit, runs) {
    const {user, uid, state} = fields(summary.job), {reason} = fields(summary.accounting);
    const hasSampledSteps = items(summary.notes).some((note) => words(note).includes('--steps'));
    return el('div', 'controls ways', runChooser(figure(runs.runs)),
        (hasSampledSteps || !!query.steps) && el('div', 'choice',
            changeLink('Whole job', {steps: null}, !query.steps),
            changeLink('Sampled steps', {steps: 1}, !!query.steps)),
        !!runs.array_id && actionLink(`Array ${runs.array_id}`, jobPath(runs.array_id)),
        known(figureAt('health.score')) &&
            actionLink('Similar jobs', jobPath(runs.id, 'similar'), {run: query.run}),
        ...historyLinks(runs, state !== 'PENDING'),
        state === 'PENDING' && !!reason &&
            el('span', 'note', `Slurm's reason for the wait: ${reason}`),
        seesOthers(visit) && (user ?? uid ?? null) !== null &&
            el('span', 'note', link(`Jobs of ${user ?? uid}`, 'jobs', {user: user ?? uid})),
        visit.me.admin === true && nodeLinks());
}

/** @type {import('../views.js').Page['show']} */
export async function show(visit) {
    const id = visit.part, runs = await ask(jobPath(id, 'runs'));
    if (runs.kind === 'array' && !query.run) return (await import('./array.js')).draw(visit, runs);
    const response = await fetchRoute(jobPath(id, 'report'), {run: query.run, steps: query.steps});
    // Only its blocks of data are wanted, and the policy would report its style as refused.
    const blocks = (await response.text()).match(/<script type="application\/json".*?<\/script>/gs);
    takeReport(new DOMParser().parseFromString(blocks?.join('') ?? '', 'text/html'));
    document.title = `Job ${id} · NØMAD`;
    if (UNFINISHED.includes(words(fields(summary.job).state))) keepCurrent();
    const controls = ways(visit, runs);
    // The controls stand in for the command's flags.
    summary.notes = items(summary.notes).map((note) => words(note).replace(/; --\w+ [^.]*/, ''));
    const [masthead, ...rest] = report([historySection(runs)]);
    return [masthead, controls, ...rest];
}
