// Building blocks. Text from a table only ever becomes text nodes, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const COLOURS = ["#3b7ddd", "#e8743b", "#19a979", "#c94f9b", "#945ecf", "#c9a013", "#13a4b4", "#8a8f98"];
const colour = (index) => COLOURS[index % COLOURS.length];
const themed = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3, useGrouping: "min2" });
const percent = (share) => (share == null ? "" : `${Math.round(100 * share)}%`);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function add(parent, tag, text = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

function emptied(element) {
  element.replaceChildren();
  return element;
}

const addButton = (parent, text, onclick, properties = {}) => add(parent, "button", text, { type: "button", onclick, ...properties });

function fillSelect(select, items, chosen) {
  emptied(select);
  items.forEach((item) => add(select, "option", item, { value: item }));
  select.value = chosen;
  return select;
}

function showError(message) {
  Object.assign($("error"), { textContent: message, hidden: !message });
}

// Runs the work of an event, and shows its failure on the page.
const attempt = (work) => async (...values) => {
  try {
    await work(...values);
  } catch (error) {
    showError(error.message);
  }
};
