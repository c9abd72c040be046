// Changes the document in place, so that an update keeps the reader's selection, focus and scroll position.
"use strict";

// fromTemplate returns a copy of the element in the template with that id.
function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

function svgElement(tag) {
  return document.createElementNS("http://www.w3.org/2000/svg", tag);
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) {
      element.setAttribute(name, value);
    }
  }
}

// selectedRange is null unless the reader has selected some text. It is kept here because asking the
// selection lays out the page, which would be slow for each of a thousand figures.
let selectedRange = null;

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selectedRange = selection.isCollapsed ? null : selection.getRangeAt(0);
});

function isSelected(element) {
  return selectedRange !== null && selectedRange.intersectsNode(element);
}

// setText is the only way by which data becomes content, so a name or a task is never read as markup.
// Selected text stays as it is, so that it can be copied.
function setText(element, text) {
  if (element.textContent !== text && !isSelected(element)) {
    element.textContent = text;
  }
}

// setChildren gives parent one child for each item, in order. An item keeps the child that create made
// for its key, which is its position by default, and update fills that child in.
function setChildren(parent, items, { key = (item, index) => index, create, update }) {
  const unused = new Map(Array.from(parent.children, (child) => [child.dataset.key, child]));
  const children = items.map((item, index) => {
    const itemKey = String(key(item, index));
    let child = unused.get(itemKey);
    unused.delete(itemKey);
    if (!child) {
      child = create(item);
      child.dataset.key = itemKey;
    }
    update(child, item);
    return child;
  });
  for (const child of unused.values()) {
    if (!isSelected(child)) {
      child.remove();
    }
  }
  arrange(parent, children);
}

// arrange puts children in order. Moving an element takes the focus and the selection from it, so
// one that has either stays, and the others move around it.
function arrange(parent, children) {
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next || child.contains(document.activeElement) || isSelected(child)) {
      next = child.nextElementSibling;
    } else {
      parent.insertBefore(child, next);
    }
  }
}
