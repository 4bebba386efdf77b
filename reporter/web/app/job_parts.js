// job_parts.js - a job's state, health and address, as every view shows them.

import {figure, known, words} from '../../html/script/data.js';
import {el} from '../../html/script/dom.js';
import {asDate, asPercent, capitalized, DAY, NO_FIGURE} from '../../html/script/units.js';
import {absentTile, tile, toneOf} from '../../html/script/widgets.js';
import {query} from './api.js';
import {link} from './parts.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/dom.js').Child} Child */

/** @type {Record<string, string>} */
const STATE_WORDS = {
    PENDING: 'Waiting', TIMEOUT: 'Timed out', NODE_FAIL: 'Lost a node', UNKNOWN: 'No recorded end',
};
export const FAILURES =
    ['FAILED', 'TIMEOUT', 'OUT_OF_MEMORY', 'NODE_FAIL', 'BOOT_FAIL', 'DEADLINE'];
export const UNFINISHED = ['PENDING', 'RUNNING', 'SUSPENDED'];

/** @type {(state: string) => string} */
export const stateWords = (state) =>
    STATE_WORDS[state] ?? capitalized(state.toLowerCase().replaceAll('_', ' '));

/** @type {(state: string) => string} */
export const stateTone = (state) => (state === 'COMPLETED' ? 'good' : state === 'RUNNING' ? 'live'
    : FAILURES.includes(state) ? 'bad' : '');

/** @type {(job: Fields) => HTMLElement} */
export const statePill = ({state}) =>
    el('span', `pill ${stateTone(words(state))}`, stateWords(words(state) || 'UNKNOWN'));

/** @type {(score: unknown) => Child} */
export const healthBadge = (score) => (known(figure(score))
    ? el('b', `score ${toneOf(figure(score))}`, String(Math.round(figure(score) * 100)))
    : NO_FIGURE);

/** @type {(name: string, share: number, detail: string, whyAbsent: string) => HTMLElement} */
export const shareTile = (name, share, detail, whyAbsent) => (known(share)
    ? tile(name, asPercent(share), detail, share) : absentTile(name, whyAbsent));

export const JOB_ID = /^(run-)?\d[\d_+]*$/;

/** The tasks that wait, such as 15_[4-9], have no page but their array's.
 * @type {(id: unknown, view?: string) => string} */
export const jobPath = (id, view = '') =>
    `jobs/${encodeURIComponent(words(id).replace(/_\[.*/, ''))}${view && `/${view}`}`;

/** @type {(job: Fields) => HTMLAnchorElement} */
export const linkToJob = ({id, cluster = query.cluster, run}) =>
    link(words(id), jobPath(id), {cluster, run});

const recent = new Intl.DateTimeFormat('en-GB',
    {day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit'});
const distant = new Intl.DateTimeFormat('en-GB', {dateStyle: 'medium'});

/** With the time of day for a recent moment, and the year for others.
 * @type {(epoch: unknown) => Child} */
export function moment(epoch) {
    const seconds = figure(epoch), age = Date.now() / 1000 - seconds;
    if (!(Math.abs(seconds) < 1e11)) return NO_FIGURE;
    return Object.assign(el('span', '',
        (age < 180 * DAY ? recent : distant).format(seconds * 1000)),
        {title: asDate(seconds)});
}
