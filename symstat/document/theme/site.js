// The contents on a small screen, and the search.
(() => {
  // No heading's anchor has a capital, so none is the same as one of these.
  const [menu, search, found, contents] = ["Menu", "Search", "Found", "Contents"].map((name) => document.getElementById(`the${name}`));
  const MOST = 30;

  const showMenu = (shown) => menu.setAttribute("aria-expanded", document.body.classList.toggle("menu", shown));
  menu.addEventListener("click", () => showMenu());
  for (const list of [found, contents]) {
    list.addEventListener("click", (event) => event.target.closest("a") && showMenu(false));
  }
  contents.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });

  // A page that was opened from a folder may load a script, but may not fetch a file.
  let loading;
  const index = () =>
    (loading ??= new Promise((resolve) => {
      const onload = () => resolve(window.searchIndex);
      document.head.append(Object.assign(document.createElement("script"), { src: "theme/index.js", onload }));
    }));

  // Letter for letter, so that a place in the result is a place in the text.
  const folded = (text) => text.replace(/[^\0-\x7f]/g, (c) => c.normalize("NFD")[0]).toLowerCase();
  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };

  const score = ([, page, section, text], terms) => {
    const places = [[section, 8], [page, 4], [text, 1]].map(([words, worth]) => [folded(words), worth]);
    const each = terms.map((term) => places.reduce((sum, [words, worth]) => sum + worth * words.includes(term), 0));
    return each.every(Boolean) ? each.reduce((a, b) => a + b) + 1 / (section.length + 1) : 0;
  };

  const excerpt = (text, terms) => {
    const term = terms.find((term) => folded(text).includes(term)) ?? "";
    const start = folded(text).indexOf(term);
    const [from, end] = [Math.max(0, start - 30), start + term.length];
    const [before, after] = [(from ? "…" : "") + text.slice(from, start), text.slice(end, end + 70)];
    return element("span", before, element("mark", text.slice(start, end)), after, text.length > end + 70 ? "…" : "");
  };

  const result = ([address, page, section, text], terms) => {
    const link = element("a", element("b", page === section ? page : `${page} › ${section}`), excerpt(text, terms));
    return element("li", Object.assign(link, { href: address }));
  };

  search.addEventListener("input", async () => {
    const entries = await index();
    const terms = folded(search.value).split(/\s+/).filter(Boolean);
    const scored = terms.length ? entries.map((entry) => [score(entry, terms), entry]) : [];
    const best = scored.filter(([points]) => points).sort((a, b) => b[0] - a[0]).slice(0, MOST);
    found.replaceChildren(...best.map(([, entry]) => result(entry, terms)));
    if (!best.length) found.append(element("li", document.body.dataset.nothingFound));
    [found.hidden, contents.hidden] = [!terms.length, Boolean(terms.length)];
  });
  search.addEventListener("keydown", (event) => event.key === "Enter" && found.querySelector("a")?.click());
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    showMenu(true);
    search.focus();
  });
})();
