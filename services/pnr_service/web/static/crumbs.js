// A breadcrumb leads to the very page of a list that the reader came through, if history tells.

const pageOf = (url) => [url.pathname, url.searchParams.get("topic")].join();
const isSearch = (url) => url.pathname !== "/" && url.searchParams.has("q");

export function leadCrumbsBack() {
  const crumbs = document.querySelector(".crumbs");
  const history = globalThis.navigation?.entries().slice(0, navigation.currentEntry?.index).map((entry) => entry.url);
  const trail = (history ?? [document.referrer]).filter((url) => url?.startsWith(`${location.origin}/`)).map((url) => new URL(url));
  if (!crumbs || !trail.length) return;
  for (const link of crumbs.querySelectorAll("a")) {
    const own = new URL(link.href);
    const visited = trail.findLast((url) => pageOf(url) === pageOf(own) && !isSearch(url));
    if (visited) link.href = visited.pathname + visited.search + own.hash;
  }
  const previous = trail.findLast((url) => url.pathname !== location.pathname);
  if (previous && isSearch(previous) && !isSearch(new URL(location.href))) {
    crumbs.append(" / ", Object.assign(document.createElement("a"), { href: previous, textContent: "Search results" }));
  }
}
