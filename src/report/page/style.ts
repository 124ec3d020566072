// The page's style sheet, for light and dark screens.

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #111418);
  --card: light-dark(#fff, #1a1e24);
  --text: light-dark(#1c2128, #e3e7ec);
  --muted: light-dark(#5b6572, #9aa5b3);
  --rule: light-dark(#dde1e6, #323943);
  --pass: light-dark(#14753c, #56cc86);
  --warning: light-dark(#8f5b00, #e8b34d);
  --error: light-dark(#bf2130, #ff8089);
  --link: light-dark(#1d5fbf, #7fb3ff);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
header, main { max-width: 1080px; margin: auto; padding: 0 16px; }
header { display: flex; align-items: baseline; justify-content: space-between; }
h1 { font-size: 22px; margin: 24px 0 16px; }
h1 .badge { font-size: 16px; margin-left: 6px; vertical-align: 2px; }
h2 { font-size: 24px; margin: 0; }
h3 { font-size: 16px; margin: 0 0 10px; }
p, ul { margin: 8px 0; }
ul { padding-left: 20px; }
a { color: var(--link); }
code, pre { font: 13px/1.5 var(--mono); }
nav, article, .notes { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; margin: 0 0 20px; }
article { padding: clamp(14px, 3vw, 28px); overflow-wrap: anywhere; }
nav { padding: 8px 16px; }
.notes { padding: 12px 16px 12px 36px; color: var(--warning); }
section { border-top: 1px solid var(--rule); margin-top: 20px; padding-top: 16px; }
summary { cursor: pointer; }
.muted { color: var(--muted); font-size: 13px; font-weight: normal; }
.verdict { font-size: 16px; margin-top: 12px; }
.scroll { overflow-x: auto; }
.problem { white-space: pre-wrap; border-left: 3px solid var(--warning); padding-left: 12px; }

.pass { --tone: var(--pass); }
.warning { --tone: var(--warning); }
.error { --tone: var(--error); }
.neutral { --tone: var(--muted); }
.badge {
  color: var(--tone); background: color-mix(in srgb, var(--tone) 13%, transparent);
  border-radius: 6px; padding: 2px 8px; font-size: 13px; font-weight: 600; white-space: nowrap;
}

table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: 5px 14px 5px 0; white-space: nowrap; }
thead th { color: var(--muted); font-weight: 600; }
thead + tbody td { border-top: 1px solid var(--rule); }
.prose td:last-child { white-space: normal; width: 100%; }

.wide { width: 100%; min-width: 140px; }
@media (max-width: 600px) { .agreement tr { display: flex; flex-wrap: wrap; } .agreement .wide { order: 1; } }
.runs { display: flex; flex-wrap: wrap; gap: 3px; }
.runs i { width: 16px; height: 16px; border-radius: 3px; }
.result-0 { background: #3d9a8b; }
.result-1 { background: #e8a317; }
.result-2 { background: #7b5fd1; }
.result-3 { background: #e06aa5; }
.result-4 { background: #4a90e2; }
.result-5 { background: #9c6b4e; }
.other { background: #8b949e; }
.alone { background: repeating-linear-gradient(135deg, #d9544d 0 3px, #d9544d40 3px 6px); }

.finding { border: 1px solid var(--rule); border-left: 4px solid var(--tone); border-radius: 8px; padding: 10px 14px; margin: 12px 0; }
.finding summary { font-weight: 600; }
.listing { border: 1px solid var(--rule); border-radius: 6px; margin: 12px 0; background: var(--page); }
.listing .file { font: 12px var(--mono); color: var(--muted); padding: 6px 12px; border-bottom: 1px solid var(--rule); }
.listing table { font: 13px/1.55 var(--mono); margin: 4px 0; }
.listing th { width: 1%; padding: 0 12px; text-align: right; color: var(--muted); font-weight: normal; user-select: none; }
.listing td { padding: 0 12px 0 0; white-space: pre; tab-size: 4; }
.listing .context { --tone: var(--link); }
.listing .fault, .listing .context { background: color-mix(in srgb, var(--tone) 11%, transparent); }
.listing .label { color: var(--tone); }

figure { margin: 0; min-width: 0; }
section > figure, .pair { margin: 16px 0; }
figcaption { font-size: 13px; font-weight: 600; margin-bottom: 6px; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 24px; }
[data-chart] { position: relative; min-height: 200px; }
[data-chart] svg { --plot-background: var(--card); }
[data-chart] select { float: right; font: inherit; font-size: 13px; }
`;
