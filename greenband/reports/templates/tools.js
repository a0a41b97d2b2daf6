// Shared by the other scripts. Names from a scenario reach the page only as text nodes.

const SIGNAL = { green: "#1fb466", yellow: "#f5b800", red: "#e0352b", dark: "#98a2b0" };
const FONT = getComputedStyle(document.documentElement).fontFamily;

function signalColour(letter) {
  const name = String.fromCharCode(letter);
  return "Ggs".includes(name) ? SIGNAL.green : "yY".includes(name) ? SIGNAL.yellow : "ru".includes(name) ? SIGNAL.red : SIGNAL.dark;
}

// The inverse of `pack` in sim/recording/packing.py, for each of these fields.
async function unpack(record, names) {
  const arrays = {};
  for (const name of names) {
    const text = atob(record[name]), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const inflated = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
    const values = (arrays[name] = new Int32Array(await new Response(inflated).arrayBuffer()));
    for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  }
  return arrays;
}

function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// A cleared context that counts in CSS pixels and is sharp on any screen.
function blankContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const ratio = window.devicePixelRatio || 1;
  canvas.width = Math.max(1, Math.round(width * ratio));
  canvas.height = Math.max(1, Math.round(height * ratio));
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  context.font = `11px ${FONT}`;
  return context;
}

function clock(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

const whole = (value) => Math.round(value).toLocaleString("en-US");
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const lightName = (light, most) => shortened(light.streets || light.id, most);
const roundBelow = (value) => [5, 2, 1].map((size) => size * 10 ** Math.floor(Math.log10(value))).find((step) => step <= value);
