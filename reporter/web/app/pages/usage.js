// usage.js - the usage report for any period, to read here and to download.

import {fields, items, words} from '../../../html/script/data.js';
import {el} from '../../../html/script/dom.js';
import {capitalized} from '../../../html/script/units.js';
import {ask, query, Refusal} from '../api.js';
import {changeLink, empty, heading, later} from '../parts.js';
import {periodChooser} from '../period.js';

/** @typedef {import('../../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../../html/script/dom.js').Child} Child */

const USUAL_PERIOD = '365d';
const FORMATS = [
    ['html', 'HTML', 'text/html'], ['markdown', 'Markdown', 'text/markdown'],
    ['json', 'JSON', 'application/json'],
];

/** The report's own rules are for white paper. These give it the dashboard's theme. */
const THEMED = `
    body { padding: 8px 0 16px; font: inherit; font-size: 15px; background: none; }
    .notice { background: none; border-color: var(--fair); }
    .levels text { stroke: var(--card); }
    .series-0 { --ink: var(--accent); --fill: var(--accent); }
    .series-2 { --ink: var(--good); }
    .series-5 { --ink: var(--muted); --ground: var(--card); }
    .table { background: none; }`;

/** In a shadow tree, where its rules and the dashboard's do not meet. The policy would refuse a
 * style element, even in parsing, so the rules are taken out first.
 * @type {(html: string) => HTMLElement} */
function sheet(html) {
    const rules = new CSSStyleSheet(), host = el('article', 'card usage-sheet');
    rules.replaceSync((/<style>(.*?)<\/style>/s.exec(html)?.[1] ?? '') + THEMED);
    const root = host.attachShadow({mode: 'open'});
    root.adoptedStyleSheets = [rules];
    const body = html.slice(html.indexOf('<body'));
    root.append(new DOMParser().parseFromString(body, 'text/html').body);
    // The browser does not look for anchors in there.
    const follow = () => root.getElementById(location.hash.slice(1))?.scrollIntoView();
    root.addEventListener('click', ({target}) =>
        target instanceof HTMLAnchorElement && setTimeout(follow));
    addEventListener('hashchange', follow);
    requestAnimationFrame(follow);
    return host;
}

/** @type {(files: Fields) => HTMLElement} */
const downloads = (files) => el('div', 'controls downloads', el('span', 'note', 'Download'),
    ...FORMATS.map(([key, label, type]) => {
        const {name, text} = fields(files[key]);
        return Object.assign(el('a', 'action', label),
            {download: words(name), href: URL.createObjectURL(new Blob([words(text)], {type}))});
    }));

/** A report is of one cluster: of several, the one that the overview shows.
 * @type {(site: Fields) => Promise<Child[]>} */
async function report(site) {
    const cluster = query.cluster ||
        (items(site.clusters).length > 1 && (await ask('status')).cluster);
    try {
        const files = await ask('usage', {cluster, from: query.from, to: query.to});
        return [downloads(files), sheet(words(fields(files.html).text))];
    } catch (error) {
        if (!(error instanceof Refusal) || ![400, 422].includes(error.status)) throw error;
        const [fact, guarded] = error.message.split('; --guard-details');
        return [empty(`${capitalized(fact)}.`, guarded
            ? '"nomad usage-report --guard-details FILE" lists them. ' +
                'Put any that names nobody in "allow", under [usage_report] in nomad.toml.'
            : 'Check the period, the cluster, and [usage_report] in nomad.toml.')];
    }
}

/** @type {import('../views.js').Page['show']} */
export function show({site}) {
    const thisYear = new Date().getFullYear();
    const years = [thisYear - 2, thisYear - 1].map((year) => {
        const days = {from: `${year}-01-01`, to: `${year}-12-31`};
        return changeLink(String(year), days, query.from === days.from && query.to === days.to);
    });
    return [
        heading('Usage report',
            'People are counted and never named. A long period takes some seconds.',
            el('div', 'choice', ...years), periodChooser(USUAL_PERIOD, ['30d', '90d', '365d'])),
        later(report(site), 'view'),
    ];
}
