// Saves a file that the server has made, once.

export default function ({ data }) {
  if (sessionStorage.getItem(data.url)) return;
  sessionStorage.setItem(data.url, "fetched");
  Object.assign(document.createElement("a"), { href: data.url, download: "" }).click();
}
