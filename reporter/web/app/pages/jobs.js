// jobs.js - the list of jobs, and its filters.

import {fields, figure} from '../../../html/script/data.js';
import {el} from '../../../html/script/dom.js';
import {asNumber, capitalized, counted} from '../../../html/script/units.js';
import {query, Refusal} from '../api.js';
import {FAILURES} from '../job_parts.js';
import {askForJobs, jobTable} from '../job_table.js';
import {actionLink, changeForm, changeLink, empty, heading, trouble} from '../parts.js';
import {period, periodChooser} from '../period.js';
import {keepCurrent} from '../refresh.js';
import {scopeOf, seesOthers} from '../scope.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../views.js').Visit} Visit */

const USUAL_PERIOD = '30d';
/** The filters that have a field, and those that only a link can set. */
const FIELDS = ['name', 'user', 'account', 'partition', 'node'];
const OTHER_FILTERS = ['tag', 'qos', 'source', 'min', 'max'];

/** @type {[string, string, string[]][]} */
const ENDINGS = [
    ['Running', 'live', ['RUNNING', 'SUSPENDED']],
    ['Waiting', '', ['PENDING']],
    ['Completed', 'good', ['COMPLETED']],
    ['Failed', 'bad', FAILURES],
    ['Stopped', '', ['CANCELLED', 'PREEMPTED', 'REQUEUED', 'REVOKED']],
];

/** Each is also the filter for its states.
 * @type {(counts: Fields) => HTMLElement} */
function stateTiles(counts) {
    /** @type {(title: string, tone: string, states: string[], state: string) => HTMLElement} */
    function stateTile(title, tone, states, state) {
        const count = states.reduce((sum, name) => sum + (figure(counts[name]) || 0), 0);
        const element = changeLink(el('h3', '', title), {state},
            (query.state ?? '').toLowerCase() === state);
        element.append(el('b', '', asNumber(count)));
        element.className = `tile ${count > 0 ? tone : ''}`;
        return element;
    }
    return el('div', 'tiles states', stateTile('All', '', Object.keys(counts), ''),
        ...ENDINGS.map(([title, tone, states]) =>
            stateTile(title, tone, states, states.join().toLowerCase())));
}

/** @type {(visit: Visit, inUse: string[]) => HTMLElement} */
function filters(visit, inUse) {
    const names = [...FIELDS, ...OTHER_FILTERS].filter((name) =>
        inUse.includes(name) || (FIELDS.includes(name) && (name !== 'user' || seesOthers(visit))));
    return changeForm('filters', ...names.map((name) => Object.assign(el('input', ''), {
        name, value: query[name] ?? '', ariaLabel: capitalized(name), autocapitalize: 'none',
        placeholder: name === 'name' ? 'Name or fit*' : capitalized(name),
    })), el('button', 'action', 'Filter'),
    inUse.length > 0 && changeLink('Clear', Object.fromEntries(inUse.map((name) => [name, null]))));
}

/** @type {(visit: Visit, isOwn: boolean, isFiltered: boolean) => HTMLElement} */
function noJobs(visit, isOwn, isFiltered) {
    const {from, to, words: when} = period(USUAL_PERIOD);
    return empty(`No jobs${isOwn ? ' of yours' : ''}${isFiltered ? ' match' : ''} ${when}.`,
        isFiltered ? 'Clear a filter. ' : 'A new job shows once it has been collected. ',
        (from || to) && changeLink('Look further back.', {from: 'all', to: null}), ' ',
        isOwn && seesOthers(visit) && changeLink('See all that you may.', {who: 'all'}));
}

/** @type {import('../views.js').Page['show']} */
export async function show(visit) {
    const {isOwn, user, chooser} = scopeOf(visit), {from, to, words: when} = period(USUAL_PERIOD);
    const inUse = [...FIELDS, ...OTHER_FILTERS, 'state'].filter((name) => query[name]);
    /** @type {(about: string) => HTMLElement} */
    const top = (about) => heading(isOwn ? 'My jobs' : user ? `Jobs of ${user}` : 'Jobs', about,
        !!query.user && actionLink('Their efficiency', 'efficiency', {user}),
        chooser, periodChooser(USUAL_PERIOD, ['1d', '7d', '30d', '365d']));
    try {
        const page = await askForJobs({
            ...Object.fromEntries(inUse.map((name) => [name, query[name]])), user, from, to,
        });
        if (!to) keepCurrent();
        const ifNone = noJobs(visit, isOwn, inUse.length > 0);
        return [top(`${counted(figure(page.total), 'job')} ${when}`),
            stateTiles(fields(page.states)),
            el('section', 'card', filters(visit, inUse),
                jobTable(page, seesOthers(visit) && !isOwn, ifNone))];
    } catch (error) {
        if (!(error instanceof Refusal) || error.status !== 400) throw error;
        // The filters stay, to be mended.
        return [top(''), el('section', 'card', filters(visit, inUse), trouble(error))];
    }
}
