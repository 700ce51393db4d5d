// The controls. Each builder returns a function that shows the control's current state.

const PLAY_SECONDS = 8;
const ICONS = { play: "M3,1.5 12.5,7 3,12.5Z", pause: "M2.5,2h3v10h-3ZM8.5,2h3v10h-3Z" };

function button(parent, attributes, action) {
  const element = html(parent, "button", { type: "button", ...attributes });
  element.addEventListener("click", action);
  return element;
}

function buildPlay(box, control, explorer) {
  const play = button(box, { class: "mpx-play" }, () => explorer.togglePlay(control));
  const icon = svg(svg(play, "svg", { viewBox: "0 0 14 14" }), "path");
  return () => {
    const action = explorer.playing === control ? "pause" : "play";
    set(play, { "aria-label": `${action} ${control.label}` });
    set(icon, { d: ICONS[action] });
  };
}

function buildSlider(box, control, explorer) {
  const showPlay = control.play && buildPlay(box, control, explorer);
  const max = control.names.length - 1;
  const input = html(box, "input", { type: "range", min: 0, max, "aria-label": control.label });
  const shown = html(box, "span", { class: "mpx-value" });
  shown.style.minWidth = `${Math.max(...control.names.map((name) => name.length))}ch`;
  input.addEventListener("input", () => {
    const index = input.valueAsNumber;
    explorer.stopPlay();
    explorer.change(control, index);
  });
  return (index) => {
    input.value = index;
    input.style.setProperty("--mpx-filled", `${(100 * index) / (max || 1)}%`);
    set(input, { "aria-valuetext": control.names[index] });
    set(shown, { text: control.names[index] });
    if (showPlay) showPlay();
  };
}

function buildChoice(box, control, explorer) {
  const group = html(box, "div", { class: "mpx-segments", role: "group", "aria-label": control.label });
  const buttons = control.names.map((text, k) =>
    button(group, { text }, () => explorer.change(control, k)),
  );
  return (index) => buttons.forEach((element, k) => set(element, { "aria-pressed": k === index }));
}

function buildToggle(box, control, explorer) {
  const attributes = { type: "checkbox", role: "switch", "aria-label": control.label };
  const input = html(box, "input", attributes);
  input.addEventListener("change", () => explorer.change(control, Number(input.checked)));
  return (index) => (input.checked = Boolean(index));
}

function buildNodeMenu(box, control, explorer) {
  const menu = html(box, "select", { "aria-label": control.label });
  for (const text of control.names) html(menu, "option", { text });
  menu.addEventListener("change", () => explorer.change(control, menu.selectedIndex));
  return (index) => (menu.selectedIndex = index);
}

const CONTROL_BUILDERS = {
  slider: buildSlider,
  ticker: buildPlay,
  choice: buildChoice,
  toggle: buildToggle,
  node: buildNodeMenu,
};

function buildControls(parent, explorer) {
  const { controls } = explorer.spec;
  const updates = controls
    .filter((control) => control.kind !== "edges")
    .map((control) => {
      const tag = control.kind === "toggle" ? "label" : "div";
      const box = html(parent, tag, { class: "mpx-control", "data-kind": control.kind });
      html(box, "span", { class: "mpx-label", text: control.label });
      const show = CONTROL_BUILDERS[control.kind](box, control, explorer);
      for (const part of box.querySelectorAll("input, select, button")) part.disabled = control.fixed;
      return (state) => show(state[control.name]);
    });
  const fixed = controls.filter((control) => control.fixed);
  const needs = fixed.some(({ kind }) => kind !== "edges") ? "The controls need" : "Editing the graph needs";
  if (fixed.length) {
    html(parent, "span", { class: "mpx-needs", text: `${needs} the notebook. On this page, use the presets.` });
  } else if (controls.some(({ kind }) => kind === "edges")) {
    html(parent, "span", { class: "mpx-label", text: "Click two nodes to link them, or a link to remove it." });
  }
  return (state) => updates.forEach((update) => update(state));
}
