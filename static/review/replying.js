// "Reply" turns a panel's one comment field to a thread, so that live updates need spare no other.

document.addEventListener("click", ({ target }) => {
  const { thread, author = "" } = target.dataset ?? {};
  if (thread === undefined) return;
  const form = target.closest(".panel").querySelector("form");
  form.elements.thread.value = thread;
  form.querySelector(".replying").hidden = !thread;
  form.querySelector(".replying strong").textContent = author;
  form.elements.comment.focus();
});
