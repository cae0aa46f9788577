import { hash } from "node:crypto";
import { count, dollars, figure, percent } from "../figures.ts";
import { caveats } from "./caveats.ts";
import { type Html, html } from "./html.ts";
import { SCRIPT } from "./page-script.ts";
import { STYLE } from "./page-style.ts";
import { renderPanels } from "./panels.ts";
import type { Report } from "./report.ts";
import type { RunFacts } from "./run-facts.ts";
import { renderSample } from "./sample-card.ts";
import { bestPicks, type Pick, type SamplePool } from "./sample-pool.ts";
import { loadPictures, picturesOf } from "./thumbnails.ts";

/** For the samples' text and pictures, which leaves the panels the rest of 20 MB. */
const SAMPLES_BYTES = 18e6;
const MAX_PICTURES = 2500;
const MAX_TEXT_BYTES = 4e6;

const FILTERS = {
  status: "Any status",
  verdict: "Any verdict",
  source: "Any source",
  family: "Any family",
  teacher: "Any teacher",
};

/** The picks that fit on the page, in input order, and the bytes of their text. */
function shownPicks(pool: SamplePool): { picks: Pick[]; textBytes: number } {
  let pictures = 0;
  let text = 0;
  const fitting = bestPicks(pool).filter(({ outcome }) => {
    pictures += picturesOf(outcome).length;
    text += Buffer.byteLength(renderSample(outcome, () => undefined).markup);
    return pictures <= MAX_PICTURES && text <= MAX_TEXT_BYTES;
  });
  return { picks: fitting.sort((a, b) => a.position - b.position), textBytes: Math.min(text, MAX_TEXT_BYTES) };
}

function headline({ kept, ingested, tiers, auditors, spend, spend_usd }: Report): Html {
  const tile = (value: string, label: string, note: string): Html =>
    html`<div><span class="note">${label}</span><strong>${value}</strong><span class="note">${note}</span></div>`;
  const tier = (rows: number, label: string): Html =>
    auditors.length > 0 ? tile(figure(rows), label, `${percent(rows, kept)} of kept`) : tile("–", label, "not audited");
  const each = spend.per_kept_row_usd === null ? "no kept row" : `${dollars(spend.per_kept_row_usd)} a kept row`;
  return html`<div class="tiles">${[
    tile(figure(kept), "Kept", `${percent(kept, ingested)} of ${figure(ingested)} ingested`),
    tier(tiers.audited, "Audit passed"),
    tier(tiers.agreed, "Passed, not contradicted"),
    tile(dollars(spend_usd), "Spend", each),
  ]}</div>`;
}

/** report.html: one page that needs nothing but itself. Its policy lets no other script run, and no request out. */
export async function* renderPage(report: Report, run: RunFacts, pool: SamplePool): AsyncGenerator<string> {
  const { picks, textBytes } = shownPicks(pool);
  const outcomes = picks.map(({ outcome }) => outcome);
  // Base64 adds a third.
  const pictures = await loadPictures(run, outcomes, (SAMPLES_BYTES - textBytes) * 0.75);
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash("sha256", SCRIPT, "base64")}'`;
  const scope =
    outcomes.length === report.ingested
      ? "Every sample of the run."
      : `${figure(outcomes.length)} of ${count(report.ingested, "sample")}: a seeded sample, stratified by verdict and source, so rare cases are over-represented.`;
  const filters = Object.entries(FILTERS).map(
    ([name, any]) => html`<select name="${name}" aria-label="${name}"><option value="">${any}</option></select>`,
  );
  yield html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>${report.name} · crosscot report</title>
<style>${{ markup: STYLE }}</style></head>
<body><header class="top"><div><span class="note">crosscot report</span><h1>${report.name}</h1></div><a href="#samples">Browse samples ↓</a></header>
${headline(report)}
<ul class="caveats">${caveats(report).map(([title, text]) => html`<li><strong>${title}</strong> ${text}</li>`)}</ul>
${renderPanels(report)}
<h2 id="samples">Samples</h2><p class="note">${scope} Click a picture to enlarge it.</p>
<form><input type="search" name="search" placeholder="Search questions, traces and paths" aria-label="Search">${filters}<output></output></form>
`.markup;
  for (const outcome of outcomes) yield renderSample(outcome, pictures).markup;
  yield html`<dialog><img alt=""></dialog><script>${{ markup: SCRIPT }}</script></body></html>
`.markup;
}
