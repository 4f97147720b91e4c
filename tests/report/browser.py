"""Headless Chromium, cut off from the network, and the ways in which a reader uses a report."""
import json
import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is not on PATH; `./dev test` installs it")
    return path


class Browser:
    def __init__(self) -> None:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        # Chromium refuses to start its sandbox as root.
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver: Any = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
        self.command("Network.emulateNetworkConditions", offline=True, latency=0, downloadThroughput=0,
                     uploadThroughput=0)
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.opened: set[str] = set()

    def command(self, name: str, **parameters: Any) -> Any:
        return self.driver.execute_cdp_cmd(name, parameters)

    def open(self, page: Path, width: int = 1200) -> None:
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=1200, deviceScaleFactor=1,
                     mobile=False)
        self.opened.add(page.as_uri())
        self.driver.get(page.as_uri())

    def complaints(self) -> list[str]:
        """What the console said, and what was asked for beside the pages, since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return ([entry["message"] for entry in self.driver.get_log("browser")] +
                [url for url in urls if url not in self.opened and not url.startswith("data:")])

    def value(self, expression: str, *arguments: Any) -> Any:
        """Evaluates it once the next frame is painted."""
        return self.driver.execute_script(
            f"return new Promise(requestAnimationFrame).then(() => {expression})", *arguments)

    def each(self, selector: str, expression: str) -> Any:
        return self.value(f"[...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def texts(self, selector: str) -> list[str]:
        return list(self.each(selector, "e.textContent"))

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def rows(self, selector: str) -> list[dict[str, str]]:
        """A table's cells by their titles."""
        titles = self.texts(f"{selector} th")
        rows = self.each(f"{selector} tbody tr:first-child", "[...e.cells].map(cell => cell.textContent)")
        return [dict(zip(titles, row)) for row in rows]

    def click(self, selector: str, text: str) -> None:
        index = next(i for i, found in enumerate(self.texts(selector)) if text in found)
        self.driver.find_elements("css selector", selector)[index].click()

    def mouse(self, kind: str, x: float, y: float, **parameters: Any) -> None:
        self.command("Input.dispatchMouseEvent", type=kind, x=x, y=y, **parameters)

    def tooltip(self, x: float, y: float) -> str:
        self.mouse("mouseMoved", x, y)
        return self.text("#tooltip:not([hidden]) div")

    def box(self, selector: str) -> dict[str, float]:
        return dict(self.each(selector, "e.getBoundingClientRect().toJSON()")[0])

    def axis_values(self, chart: str, axis: str) -> list[tuple[float, float]]:
        """Each tick's number and its place in the window."""
        ticks = self.each(f"{chart} .axis.{axis} .tick",
                          f"[e.textContent, e.querySelector('line').getBoundingClientRect().{axis}]")
        return [(float(text.replace(",", "")), place) for text, place in ticks]


class Timeline:
    """The timeline of the open report, which must be short enough to count in microseconds."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        browser.value("document.querySelector('.timeline').scrollIntoView({block: 'center'})")

    def view(self) -> tuple[float, float]:
        start, _, end, _ = self.browser.text("#timeline output").replace(",", "").split()
        return float(start), float(end)

    def point(self, row: str, time: float, down: float = 0.4) -> tuple[float, float]:
        """In the last row of that title, since a core's pipes follow those of the mean."""
        labels = self.browser.each(".timeline .row", "[e.title, e.getBoundingClientRect().toJSON()]")
        label = [box for title, box in labels if title == row][-1]
        canvas = self.browser.box("canvas")
        start, end = self.view()
        return (canvas["x"] + canvas["width"] * (time - start) / (end - start),
                label["y"] + down * label["height"])

    def colour(self, row: str, time: float, down: float = 0.4) -> str:
        x, y = self.point(row, time, down)
        canvas = self.browser.box("canvas")
        pixel = self.browser.value(
            "{ const copy = new OffscreenCanvas(1, 1).getContext('2d');"
            "  copy.drawImage(document.querySelector('canvas'), -arguments[0], -arguments[1]);"
            "  return [...copy.getImageData(0, 0, 1, 1).data]; }", int(x - canvas["x"]), int(y - canvas["y"]))
        return "rgb({}, {}, {})".format(*pixel)

    def tooltip(self, row: str, time: float) -> str:
        return self.browser.tooltip(*self.point(row, time))

    def press(self, keys: str) -> None:
        self.browser.driver.find_element("tag name", "canvas").send_keys(keys)
