// Follows the page link beside it as soon as that is drawn, and again if a late poll undid the click.

const RETRY_MS = 1000;

export default function () {
  let timer;
  const follow = () => {
    const link = document.querySelector(".st-key-onward a");
    link?.click();
    timer = setTimeout(follow, link ? RETRY_MS : 10);
  };
  follow();
  return () => clearTimeout(timer);
}
