// Enter would press the form's first button, which need not be the decision that waits for a name.

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".naming input")) return;
  event.preventDefault();
  event.target.closest(".naming").querySelector("button").click();
});
