// cluster_parts.js - what the views of a cluster, its nodes and its collectors share.

import {figure, known, rowsOf, words} from '../../html/script/data.js';
import {el, present} from '../../html/script/dom.js';
import {asDuration, asNumber, capitalized, counted} from '../../html/script/units.js';
import {asMoment} from './over_time.js';
import {empty, nodeLink, pill} from './parts.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/dom.js').Child} Child */

const LINKED_NODES = 6, FIRST_ALERTS = 4;

/** By the server's clock, which is a document's time.
 * @type {(time: unknown, document: Fields) => string} */
export const ago = (time, document) => (known(figure(time))
    ? `${asDuration(Math.max(1, Math.round(figure(document.time) - figure(time))))} ago` : 'never');

/** A warning, if any of these sources is stale. Each is named by its key.
 * @type {(sources: Record<string, Fields>, document: Fields, ...advice: Child[]) => Child} */
export function staleness(sources, document, ...advice) {
    const old = Object.entries(sources).filter(([, {stale}]) => stale);
    const ages = [...new Set(old.map(([, {time}]) => ago(time, document)))].map((age) =>
        `${old.filter(([, {time}]) => ago(time, document) === age).map(([name]) => name)
            .join(', ')} ${age}`);
    return old.length > 0 && el('p', 'caveats', el('b', '', 'Not current. '),
        `Last read: ${ages.join('; ')}. `, ...advice);
}

/** The names of a host list as the server folds it, such as "n[01-03,7],gpu1".
 * @param {string} list */
export function* hostsOf(list) {
    for (const [, stem, ranges, tail] of list.matchAll(/([^,[]+|(?=\[))(?:\[(.*?)\]([^,]*))?/g)) {
        if (!ranges) yield stem;
        for (const range of ranges?.split(',') ?? []) {
            const [first, last = first] = range.split('-');
            for (let number = Number(first); number <= Number(last); number++)
                yield stem + String(number).padStart(first.length, '0') + tail;
        }
    }
}

/** Links to the first few nodes of a host list. The whole list unfolds.
 * @type {(list: unknown) => HTMLElement} */
export function nodeLinks(list) {
    const names = [...hostsOf(words(list))], rest = names.length - LINKED_NODES;
    return el('span', 'hosts', ...names.slice(0, LINKED_NODES).map((name) => nodeLink(name)),
        rest > 0 && el('details', '', el('summary', '', `and ${asNumber(rest)} more`),
            el('code', '', words(list))));
}

/** One line of a list of faults.
 * @type {(label: Child, title: Child[], detail: Child, when: Child) => HTMLElement} */
export const fault = (label, title, detail, when) => el('li', '', el('div', '', label),
    el('div', '', el('div', 'what', ...title), el('p', '', detail)), el('span', 'note', when));

/** @type {(alert: Fields, namesNodes: boolean) => HTMLElement} */
function alertLine(alert, namesNodes) {
    const {severity, cleared_time: cleared, count} = alert;
    const since = asMoment(figure(alert.first_time));
    return fault(
        cleared ? pill('cleared') : pill(words(severity), severity === 'critical' ? 'bad' : 'fair'),
        [el('b', '', present([words(alert.title), words(alert.object)]).join(': ')),
            namesNodes && nodeLinks(alert.nodes)],
        present([figure(count) > 1 && !!alert.worst_node && `Worst on ${alert.worst_node}:`,
            `${capitalized(words(alert.detail))}.`, !!alert.acknowledged && 'Acknowledged.',
            !!alert.stale && 'The last check had no reading.']).join(' '),
        cleared ? `${since} to ${asMoment(figure(cleared))}` : `since ${since}`);
}

/** Of a document with `alerts` and `checked_time`.
 * @type {(document: Fields, namesNodes: boolean) => Child[]} */
export function alertList(document, namesNodes) {
    const lines = rowsOf(document.alerts).map((alert) => alertLine(alert, namesNodes));
    const checked = figure(document.checked_time);
    const rest = lines.length > FIRST_ALERTS + 1 ? lines.splice(FIRST_ALERTS) : [];
    if (!lines.length && !known(checked))
        return [empty('No check has run.', 'The collector checks every minute, and ',
            el('code', '', 'nomad alerts check'), ' does so now.')];
    return [lines.length > 0 && el('ul', 'faults', ...lines),
        rest.length > 0 && el('details', '', el('summary', '', counted(rest.length, 'more alert')),
            el('ul', 'faults', ...rest)),
        known(checked) && el('p', 'note',
            `${lines.length ? '' : 'None is open. '}Last checked ${asMoment(checked)}.`)];
}
