// Shows one step of an exported trace at a time. It goes into that file as it is.
/* global addEventListener, document */
const steps = [...document.querySelectorAll('section')];
const slider = /** @type {HTMLInputElement} */ (document.getElementById('step'));
const position = /** @type {HTMLOutputElement} */ (document.querySelector('output'));
const last = steps.length - 1;

/** @param {number} wanted */
function show(wanted) {
  const index = Math.max(0, Math.min(last, wanted));
  steps.forEach((step, own) => step.classList.toggle('current', own === index));
  slider.value = String(index);
  position.value = `Step ${index} of ${last}`;
}

/** @type {Record<string, number>} */
const DISTANCES = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1, Home: -last, End: last };

addEventListener('keydown', (event) => {
  const distance = DISTANCES[event.key];
  if (distance === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(slider.valueAsNumber + distance);
});
document.getElementById('previous')?.addEventListener('click', () => show(slider.valueAsNumber - 1));
document.getElementById('next')?.addEventListener('click', () => show(slider.valueAsNumber + 1));
slider.addEventListener('input', () => show(slider.valueAsNumber));
slider.max = String(last);
document.querySelector('nav')?.removeAttribute('hidden');
document.body.classList.add('stepping');
show(0);
