/** Adopted as a constructed sheet, which a strict Content-Security-Policy allows. */
export const STYLE = `
:host {
  display: inline-block; vertical-align: middle;
  --accent: var(--belfry-accent, light-dark(#4f46e5, #a5a6ff));
  --on-accent: var(--belfry-on-accent, light-dark(#fff, #15152b));
  --surface: var(--belfry-surface, light-dark(#fff, #212228));
  --text: var(--belfry-text, light-dark(#1a1b22, #eeeef2));
  --muted: var(--belfry-muted, light-dark(#5f6270, #a0a3b1));
  --border: var(--belfry-border, light-dark(#e6e6ec, #363741));
  --warning: var(--belfry-warning, light-dark(#9a4a06, #f5b567));
  --hover: color-mix(in srgb, var(--text) 4%, var(--surface));
  --width: min(var(--belfry-width, 400px), 100vw - 16px);
}
:host([hidden]), [hidden], [part=notice]:empty { display: none !important }
* { box-sizing: border-box }
a, button { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-decoration: none; cursor: pointer }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px }
svg { display: block; width: 1em; height: 1em; fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linecap: round; stroke-linejoin: round }

[part=button] {
  position: relative; display: grid; place-items: center; width: 40px; height: 40px; border-radius: 10px; font-size: 22px;
  &:hover, &[aria-expanded=true] { background: color-mix(in srgb, currentColor 9%, transparent) }
  &:is([data-status=offline], [data-status=closed]) svg { opacity: .45 }
}
[part=badge] {
  position: absolute; top: 1px; inset-inline-start: 21px; min-width: 17px; padding: 0 4.5px; border-radius: 9px;
  background: var(--accent); color: var(--on-accent); font-size: 11px; font-weight: 600; line-height: 17px;
}
[popover] {
  inset: auto; margin: 0; padding: 0; color: var(--text); white-space: normal; text-align: start;
  font-family: var(--belfry-font, inherit); font-size: 14px; font-weight: 400; line-height: 1.4;
  font-style: normal; letter-spacing: normal; text-transform: none; text-shadow: none;
  &:popover-open { display: flex; flex-direction: column }
}
[part=panel], [part=toast] {
  border: 1px solid var(--border); border-radius: var(--belfry-radius, 12px); background: var(--surface); overflow: hidden;
  box-shadow: 0 12px 32px -4px light-dark(#14142824, #0009), 0 2px 6px #0000000d; animation: enter .15s ease-out;
}
[part=panel] { width: var(--width); max-height: min(600px, var(--room)); outline: 0 }
[part=header] { display: flex; align-items: center; justify-content: space-between; gap: 8px; flex: none; min-height: 44px; padding: 8px 8px 0 }
[part=heading] { margin: 0 8px; font-size: 15px; font-weight: 600 }
[part=read-all] { padding: 5px 8px; border-radius: 6px; color: var(--accent) }
[part=read-all], [part=filter], [part=choice], [part=more] { font-size: 13px; font-weight: 500 }
:is([part=read-all], [part=choice], [part=more], [part~=item]):hover { background: var(--hover) }
[part=filters] { display: flex; padding: 0 8px; border-bottom: 1px solid var(--border) }
[part=filter] {
  position: relative; padding: 8px 8px 10px; border-radius: 6px; color: var(--muted);
  &:hover, &[aria-pressed=true] { color: var(--text) }
  &[aria-pressed=true]::after { content: ""; position: absolute; inset: auto 8px -1px; border-top: 2px solid var(--accent) }
}
[part=notice], [part=important] { background: color-mix(in srgb, var(--warning) 10%, transparent); color: var(--warning) }
[part=notice] { padding: 8px 16px; font-size: 12.5px }
[part=scroller] { overflow: auto; overscroll-behavior: contain; scrollbar-width: thin }
[part=list] { margin: 0; padding: 0; list-style: none }

[part~=item] { display: grid; grid-template-columns: 100%; &+* { border-top: 1px solid var(--border) } }
[part=content] { position: relative; grid-area: 1/1; display: grid; gap: 2px; padding: 12px 16px; text-align: start }
[part~=item] [part=content] { padding-inline-start: 32px }
[part=dot] { position: absolute; top: 18px; inset-inline-start: 15px; border: 4px solid var(--accent); border-radius: 50% }
[part=title], [part=body] { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden; overflow-wrap: anywhere }
[part=title] { font-weight: 600; [part~=read] & { font-weight: 400 } }
[part=body] { color: var(--muted); font-size: 13px; white-space: pre-line }
[part=meta] { display: flex; gap: 8px; margin-top: 3px; color: var(--muted); font-size: 12px; line-height: 18px }
[part=important] { padding: 0 6px; border-radius: 5px; font-size: 11px; font-weight: 500 }
[part=actions] { position: relative; grid-area: 1/1; place-self: end; display: flex; margin: 4px 8px }
[part=action] {
  padding: 6px; border-radius: 6px; color: var(--muted); font-size: 17px;
  &:hover, &[aria-expanded=true] { background: var(--border); color: var(--text) }
}
[part=choices] { display: flex; flex-wrap: wrap; justify-content: end; gap: 6px; padding: 4px 12px 12px }
[part=choice] { padding: 4px 10px; border: 1px solid var(--border); border-radius: 6px; background: var(--surface) }
[part=more] { width: 100%; padding: 12px; color: var(--muted) }
[part=empty] {
  display: grid; justify-items: center; gap: 14px; padding: 52px 24px 56px; color: var(--muted); text-align: center;
  & svg { padding: 14px; border-radius: 50%; background: var(--hover); font-size: 54px }
}
[part=loading] div {
  height: 32px; margin: 22px 32px; animation: pulse 1s infinite alternate;
  --bar: linear-gradient(var(--border) 0 0) no-repeat; background: var(--bar) 0 0/55% 11px, var(--bar) 0 100%/90% 9px;
}

[part=toasts] { bottom: 16px; inset-inline-end: 16px; gap: 8px; width: min(360px, 100vw - 32px); border: 0; background: none; overflow: visible }
[part=toast] {
  display: flex; align-items: start;
  &>svg { flex: none; margin: 12px; padding: 6px; border-radius: 50%; background: color-mix(in srgb, var(--accent) 13%, transparent); color: var(--accent); font-size: 30px }
  & [part=content] { flex: 1; padding: 17px 0 }
  & [part=action] { margin: 12px 8px }
  & :is(time, [part=meta]:not(:has(span))) { display: none }
}
[part=announcer] { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }

@media (hover: hover) { [part~=item]:not(:hover, :has(:focus-visible, [aria-expanded=true])) [part=actions] { opacity: 0 } }
@media (pointer: coarse) { [part=action] { padding: 8px 11px } [part=actions] { margin: 2px 4px } }
@media (max-width: 480px) { [part=panel]::backdrop { background: #0004 } }
@media (prefers-reduced-motion) { * { animation: none !important } }
@keyframes enter { from { opacity: 0; translate: 0 4px } }
@keyframes pulse { to { opacity: .4 } }
`;
