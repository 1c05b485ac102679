"""A browser, and a static host on loopback for it."""

import functools
import json
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync"] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(shutil.which("firefox-esr") or shutil.which("firefox"))
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    service = webdriver.firefox.service.Service(shutil.which("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


def start_browser(name):
    driver, start = {"chromium": ("chromedriver", start_chromium), "firefox": ("geckodriver", start_firefox)}[name]
    if not shutil.which(driver):
        pytest.skip(f"{driver} is not on the PATH")
    return start()


class Host(SimpleHTTPRequestHandler):
    """Lets browsers keep every file for a year, and passes the test wallet's calls to the chain."""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=31536000" if Path(self.translate_path(self.path)).exists()
                         else "no-store")
        super().end_headers()

    def do_POST(self):
        answer = json.dumps(self.server.chain.post(json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, *arguments):
        pass


class Visitor:
    def __init__(self, driver):
        self.driver, self.server = driver, None

    def host(self, folder, chain=None):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Host, directory=folder))
        self.server.chain = chain
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        self.driver.get(f"http://127.0.0.1:{self.server.server_port}/")

    def leave(self):
        self.driver.get("about:blank")
        if self.server:
            self.server.shutdown()
            self.server.server_close()

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self):
        return self.find("#page")[0].text

    def sees(self, *parts):
        try:
            WebDriverWait(self.driver, 60, 0.05, [StaleElementReferenceException]).until(
                lambda _: all(part in self.text() for part in parts))
        except TimeoutException:
            pytest.fail(f"{parts} is not in: {self.text()}")

    def opens(self, route, *parts):
        self.driver.execute_script("location.hash = arguments[0]", route)
        self.sees(*parts)

    def looks_up(self, query, *parts):
        self.find("#query")[0].clear()
        self.find("#query")[0].send_keys(query, Keys.ENTER)
        self.sees(*parts)

    def presses(self, label, *parts):
        next(button for button in self.find("#page button") if label in button.text).send_keys(Keys.ENTER)
        self.sees(*parts)

    def gets_wallet(self, account):
        self.driver.execute_script((Path(__file__).parent / "wallet.js").read_text()
                                   + "wallet.account = arguments[0];", account)
