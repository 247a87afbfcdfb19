// Copying a formula as LaTeX, fitting it to the page, and folding every substep at once.
(() => {
  const words = document.body.dataset;

  const button = (kind, text, act) => {
    const made = Object.assign(document.createElement("button"), { className: kind, textContent: text });
    made.addEventListener("click", () => act(made));
    return made;
  };

  // The clipboard interface is missing on plain HTTP, where a lecturer's site may well be.
  const copy = (text) => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    return document.execCommand("copy");
  };

  for (const formula of document.querySelectorAll(".formula")) {
    formula.tabIndex = -1; // so that a tap shows the button
    formula.append(
      button("copy", words.copyAsLatex, (pressed) => {
        if (copy(formula.dataset.latex)) pressed.textContent = words.copied;
        setTimeout(() => (pressed.textContent = words.copyAsLatex), 1500);
      }),
    );
  }

  // A formula that is a little too wide is made smaller. Past that, it scrolls.
  const SMALLEST = 0.75;
  const displays = [...document.querySelectorAll(".display > math")];
  const fit = () => {
    for (const math of displays) {
      math.style.fontSize = "";
      math.parentNode.classList.remove("scrolls");
    }
    const shares = displays.map(({ parentNode: box, clientWidth }) => 1 - (box.scrollWidth - box.clientWidth) / clientWidth);
    displays.forEach((math, i) => {
      const scrolls = math.parentNode.classList.toggle("scrolls", shares[i] < SMALLEST);
      if (shares[i] < 1 && !scrolls) math.style.fontSize = `${1.04 * shares[i]}em`;
    });
  };
  document.fonts.addEventListener("loadingdone", fit);
  addEventListener("resize", fit);
  fit();

  const folds = [...document.querySelectorAll("main details")];
  const setAll = (open) => folds.forEach((fold) => (fold.open = open));
  if (folds.length) {
    document.querySelector("main").prepend(
      button("fold-all", words.foldAll, (pressed) => {
        const open = pressed.textContent === words.unfoldAll;
        setAll(open);
        pressed.textContent = open ? words.foldAll : words.unfoldAll;
      }),
    );
  }
  addEventListener("beforeprint", () => setAll(true));
})();
