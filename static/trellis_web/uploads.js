// A file past the limit is refused before it is sent.
document.addEventListener("change", ({ target }) => {
  const { mostBytes, tooLarge } = target.dataset;
  if (!mostBytes) return;
  target.setCustomValidity(target.files[0]?.size > Number(mostBytes) ? tooLarge : "");
  target.reportValidity();
});
