"""How fast a large tablet opens and reads: `python -m bench.viewer [--nodes 1500 15000]`.

For each size it starts a real `trellis serve` on a fresh home, and drives Chromium against it.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from bench.make_tablet import make_tablet
from bench.sites import Site, percentiles, serving, wait

_MEGABYTE = 1024 * 1024

# From the click to the first frame that has been painted with all formulas set and fonts loaded.
_CLICK = """(name) => new Promise((resolve) => {
  const link = Object.assign(document.createElement("a"), { href: `/t/big/n/${name}/` });
  document.body.append(link);
  htmx.process(link);
  const isShown = () => document.querySelector("h1").textContent === name
    && !document.querySelector(".math:not(.set)") && document.fonts.status === "loaded";
  const start = performance.now();
  const look = () => requestAnimationFrame(() =>
    isShown() ? setTimeout(() => resolve(performance.now() - start)) : look());
  link.click();
  look();
})"""

_LOADED = """() => [...performance.getEntriesByType("navigation"),
  ...performance.getEntriesByType("resource")]
  .filter((entry) => !entry.name.endsWith(".woff2"))
  .reduce((sum, entry) => sum + entry.transferSize, 0)"""


class _Scale:
    """The most memory that a server has held, alone and with its children."""

    def __init__(self, pid: int) -> None:
        self.peak = self.own_peak = 0
        # Finding them scans every process, which would disturb the clicks.
        self.weighs_children = True
        threading.Thread(target=self._weigh, args=[pid], daemon=True).start()

    def _weigh(self, pid: int) -> None:
        server = psutil.Process(pid)
        while server.is_running():
            with suppress(psutil.Error):
                # The overview's layout is the one child that runs at a low priority.
                found = server.children() if self.weighs_children else []
                children = [child for child in found if child.nice() == server.nice()]
                own = server.memory_info().rss
                self.own_peak = max(self.own_peak, own)
                self.peak = max(self.peak, own + sum(c.memory_info().rss for c in children))
            time.sleep(0.1)


def _until_readable(site: Site, node: str, snapshots: int, text: str) -> float:
    wait(lambda: site.ask("SELECT count(*) FROM tablet_snapshot") == snapshots)
    assert text in site.get(f"/t/big/n/{node}/")
    began = site.ask("SELECT max(julianday(created)) FROM jobs_job WHERE kind = 'import'")
    return time.time() - (float(began) - 2440587.5) * 86400


def _in_browser(page: Page, site: Site, nodes: list[str]) -> dict[str, str]:
    page.goto(f"{site.url}/t/big/n/{nodes[0]}/", wait_until="networkidle")
    loaded = page.evaluate(_LOADED)
    clicks, failed = [], 0
    for name in nodes[1:]:
        clicks.append(page.evaluate(_CLICK, name))
        failed += page.locator(".math.failed").count()
        page.wait_for_timeout(400)
    return {
        "first load, compressed, without fonts": f"{loaded / 1024:.0f} KB",
        "click until the maths shows, median / 95th percentile": percentiles(clicks),
        "formulas that failed": str(failed),
    }


def _timed(site: Site, paths: list[str]) -> str:
    times = []
    for path in paths:
        start = time.perf_counter()
        site.get(path)
        times.append((time.perf_counter() - start) * 1000)
    return percentiles(times)


def measure(tablet: Path, clicks: int) -> dict[str, str]:
    names = sorted(path.stem for path in tablet.glob("Tablet/*.lean") if path.stem != "Preamble")
    nodes = random.Random(0).sample(names, min(clicks + 1, len(names)))
    with serving(tablet) as site:
        scale = _Scale(site.process.pid)
        first = _until_readable(site, nodes[0], 1, 'class="lean')
        start = time.monotonic()
        site.wait_for_jobs()
        laid_out = site.ask("SELECT count(*) FROM tablet_layout")
        layout = f"{time.monotonic() - start:.0f} s" if laid_out else "not drawn"
        again = []
        for edit, node in enumerate(nodes[:5], 2):
            side = tablet / "Tablet" / f"{node}.lean"
            side.write_text(side.read_text().replace("-- [TABLET", f"-- Edit{edit}\n-- [TABLET"))
            again.append(_until_readable(site, node, edit, f"Edit{edit}"))
            site.wait_for_jobs()
        scale.weighs_children = False
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            in_browser = _in_browser(browser.new_page(), site, nodes)
        searches = [f"/t/big/search/suggestions/?q={name[2:8]}" for name in nodes[:20]]
        graphs = [f"/t/big/graph/?node={name}" for name in nodes[:20]]
        return {
            "import until the first node can be read": f"{first:.2f} s",
            "import again after one file changed, median of 5": f"{statistics.median(again):.2f} s",
            **in_browser,
            "search as you type, median / 95th percentile": _timed(site, searches),
            "a node's graph, median / 95th percentile": _timed(site, graphs),
            "the whole graph's layout, in the background": layout,
            "peak memory, the server alone": f"{scale.own_peak / _MEGABYTE:.0f} MB",
            "peak memory, with the import's process": f"{scale.peak / _MEGABYTE:.0f} MB",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[1500, 15000])
    parser.add_argument("--clicks", type=int, default=200)
    args = parser.parse_args()
    columns = []
    for nodes in args.nodes:
        with tempfile.TemporaryDirectory() as folder:
            make_tablet(Path(folder, "big"), nodes)
            columns.append(measure(Path(folder, "big"), args.clicks))
    print("| |", " | ".join(f"{nodes:,} nodes" for nodes in args.nodes), "|")
    print("|---" * (len(columns) + 1) + "|")
    for row in columns[0]:
        print(f"| {row} |", " | ".join(column[row] for column in columns), "|")


if __name__ == "__main__":
    main()
