// Text from users, pages and models is only ever set as text.
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("Dossier cannot be reached. Is it still running? Nothing that you typed here is lost.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `Something went wrong inside Dossier (${response.status}). Its log has the details.`);
}

// One attempt at a time, and its failure is shown beside what was tried.
export async function attempt(place, work) {
  if (place.ariaBusy === "true") return;
  const problem = place.querySelector(".problem");
  problem.textContent = "";
  place.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    problem.textContent = error.message;
    problem.scrollIntoView({ block: "nearest" });
  } finally {
    place.ariaBusy = "false";
  }
}

export function onSubmit(form, work) {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, () => work(event));
  });
}
