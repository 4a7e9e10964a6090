// A sign-in in another tab renews the CSRF token. An open page goes on with the new one, and says
// whose page it is, so that it never acts for another account.

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const account = document.querySelector("[data-account]")?.dataset.account;
  const token = document.cookie.match(/(?:^|; )(?:__Host-)?trellis_csrf=(\w+)/)?.[1];
  if (detail.verb !== "post" || !account || !token) return;
  detail.parameters.csrfmiddlewaretoken = token;
  detail.headers["Trellis-Account"] = account;
});
