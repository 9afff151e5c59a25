"""Runs the probes in TurboWarp, and writes traces for `throttlecheck diff --against`.

Usage: python trace.py SCAFFOLDING.js PROBES TRACES

A runner needs to write only the fields that it can. This one writes positions, costumes,
variables and lists. It takes the probes that need no input.
"""

import base64
import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import ConsoleMessage, TimeoutError, sync_playwright

MOST_MILLISECONDS = 15_000


def is_trace(message: ConsoleMessage) -> bool:
    return message.text.startswith('{"frame"')


def main() -> None:
    scaffolding, probes, traces = map(Path, sys.argv[1:])
    traces.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(
            executable_path=program, args=["--enable-unsafe-swiftshader"]
        )
        for probe in json.loads((probes / "probes.json").read_text()):
            name = probe["name"]
            if json.loads((probes / f"{name}.input.json").read_text()):
                continue
            page = browser.new_context(timezone_id="UTC").new_page()
            page.add_script_tag(path=scaffolding)
            project = base64.b64encode((probes / f"{name}.sb3").read_bytes()).decode()
            run = Path(__file__).with_name("run.js").read_text().rstrip(";\n")
            # A call into a page that hangs cannot time out, but a wait for its console can.
            try:
                with page.expect_console_message(is_trace, timeout=MOST_MILLISECONDS) as message:
                    start = f"(given) => void setTimeout({run}, 50, given)"
                    page.evaluate(start, [project, probe["settings"]])
                (traces / f"{name}.jsonl").write_text(message.value.text, "utf-8")
            except TimeoutError:
                print(f"{name} does not end")
            page.context.close()


if __name__ == "__main__":
    main()
