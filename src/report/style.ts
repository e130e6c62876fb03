/** The page's whole style sheet. It follows the reader's choice of light or dark. */
export const STYLE = `
:root { color-scheme: light dark; --ink: #1c2330; --muted: #5d6778; --paper: #fff; --panel: #f4f6fa; --rule: #dde2ea;
  --accent: #4269d0; --good: #1a7f4b; --bad: #c93c37; --caution: #b7791f; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --muted: #9aa4b5; --paper: #14181f; --panel: #1d232d; --rule: #323a48;
    --good: #56c288; --bad: #f27a74; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--paper); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1160px; margin: 0 auto; padding: 32px clamp(14px, 3vw, 32px) 64px; }
h1, h2, h3, h4, p, li, figcaption { overflow-wrap: anywhere; }
h1 { margin: 0 0 16px; font-size: clamp(22px, 4vw, 30px); line-height: 1.2; }
h2 { margin: 44px 0 8px; font-size: 21px; }
h3 { margin: 32px 0 6px; font-size: 17px; }
h4 { margin: 20px 0 8px; font-size: 15px; }
p { max-width: 88ch; margin: 8px 0; }
small, .note { color: var(--muted); font-size: 13.5px; font-weight: 400; }
details { margin-top: 24px; padding-top: 16px; border-top: 1px solid var(--rule); }
details.folded { margin: 8px 0; padding: 0; border: 0; }
summary { cursor: pointer; }
summary h2 { display: inline; margin-left: 4px; }
.callout { margin: 16px 0; padding: 10px 18px; border-left: 4px solid var(--accent); background: var(--panel); }
.callout ul { margin: 4px 0 8px; padding-left: 20px; }
.verdict { font-size: 17px; }
.warnings { border-color: var(--caution); }
.notices { border-color: var(--rule); }
.win { color: var(--good); font-weight: 600; }
.loss { color: var(--bad); font-weight: 600; }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; }
.settings { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 8px 16px; margin: 8px 0; }
.settings dt { font-weight: 600; }
.settings dd { display: flex; flex-wrap: wrap; gap: 4px 6px; margin: 0; }
.setting { padding: 1px 8px; border-radius: 4px; background: var(--panel); font-size: 14px; overflow-wrap: anywhere; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 16px 24px; }
.figures.wide { grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); }
.beside { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 8px 48px; }
.beside > * { min-width: 0; }
figure { margin: 8px 0 0; }
figcaption { margin-bottom: 4px; font-size: 14px; font-weight: 600; }
figure svg { display: block; max-width: 100%; height: auto; overflow: visible; }
/* A shadow on the right while there is more to scroll to: the first layer moves with the table and covers it. */
.scroll { margin: 8px 0; overflow-x: auto;
  background: linear-gradient(var(--paper), var(--paper)) right / 16px 100% no-repeat local,
    linear-gradient(to left, #8886, #8880) right / 14px 100% no-repeat scroll; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap; }
thead th { color: var(--muted); font-size: 13px; font-weight: 600; vertical-align: bottom; }
tbody th { font-weight: 500; }
.block { margin: 24px 0; }
.block figcaption { max-width: 100ch; }
.prose th, .prose td { text-align: left; vertical-align: top; white-space: normal; }
.prose td:nth-child(2):not(:last-child) { white-space: nowrap; }
.group { border-right: 8px solid var(--paper); text-align: center; }
.key { text-align: left; }
.key:first-child { padding-left: 0; }
.name { display: inline-block; max-width: min(16em, 32vw); overflow: hidden; text-overflow: ellipsis;
  white-space: nowrap; vertical-align: bottom; }
.confusion td { border: 1px solid var(--rule); text-align: center; print-color-adjust: exact; }
.confusion th { border: 0; }
.confusion .key { position: sticky; left: 0; background: var(--paper); }
.confusion tbody tr:hover th { background: var(--panel); }
.confusion thead th:not(.key) { text-align: center; }
.confusion thead .name { max-width: 7em; }
.confusion .zero { color: var(--muted); }
.confusion.dense .zero { color: var(--rule); }
.confusion.dense th, .confusion.dense td { min-width: 26px; padding: 2px 4px; font-size: 12px; }
.confusion.upright thead .name { max-width: none; max-height: 9em; writing-mode: vertical-rl; rotate: 180deg; }
.subject { margin-top: -8px; color: var(--muted); }
.quoted { margin: 0 0 4px; padding-left: 8px; border-left: 3px solid var(--rule); font-size: 14px; }
.words td { line-height: 1.9; }
.words .setting { display: inline-block; line-height: 1.5; }
.reasons { width: 100%; table-layout: fixed; font-size: 13px; }
.reasons th, .reasons td { padding: 2px 0; border: 0; }
.reasons th { width: 52%; text-align: left; font-weight: 400; white-space: normal; overflow-wrap: anywhere; }
.reasons .track { width: 28%; background: linear-gradient(var(--muted), var(--muted)) center / 1px 100% no-repeat; }
.track div { height: 13px; print-color-adjust: exact; }
@media (max-width: 560px) { .results th, .results td { padding-inline: 4px; white-space: normal; } .results .name { max-width: 24vw; } }
@media print { figure, tr { break-inside: avoid; } }
`;
